test('table', executable('test_table', 'test_table.c', dependencies: [table, cmocka]))
