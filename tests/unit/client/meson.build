test('client_text', executable('test_text', 'test_text.c', dependencies: [client, cmocka]))
