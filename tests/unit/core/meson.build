foreach name : ['command', 'output', 'space', 'spec', 'text']
  test('core_' + name,
    executable('test_core_' + name, 'test_' + name + '.c', dependencies: [store, cmocka]))
endforeach
