foreach name : ['advice', 'importance', 'pruners']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [search, cmocka]))
endforeach
