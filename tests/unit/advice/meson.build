foreach name : ['advice', 'importance']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [search, cmocka]))
endforeach
