foreach name : ['derivatives', 'kernels', 'optimizers', 'peers', 'products']
  test('trainer_' + name,
    executable('test_trainer_' + name, 'test_' + name + '.c', 'fixture.c',
      dependencies: [trainer, cmocka]))
endforeach
