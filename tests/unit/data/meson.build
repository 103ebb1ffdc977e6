foreach name : ['cache', 'dataset', 'formats', 'table']
  test('data_' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [data, cmocka]))
endforeach
test('portions', executable('test_portions', 'test_portions.c', portions, dependencies: [base, cmocka]))
