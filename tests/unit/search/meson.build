foreach name : ['contract', 'fresh_start', 'gp', 'learning', 'model', 'outlook']
  test('search_' + name,
    executable('test_' + name, 'test_' + name + '.c', 'study.c', dependencies: [search, cmocka]),
    env: {'OPENBLAS_NUM_THREADS': '1'},
    timeout: 120)
endforeach
