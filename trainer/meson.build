subdir('data')
subdir('kernels')

trainer_libraries = [data, kernels, jansson]
trainer = declare_dependency(
  link_with: static_library('trainer',
    'dist/distribution.c',
    'net/chunk.c', 'net/initialize.c', 'net/learner.c', 'net/net.c', 'net/pass.c', 'net/trace.c',
    'optim/cg.c', 'optim/descent.c', 'optim/hf.c', 'optim/lbfgs.c', 'optim/optimizer.c',
    'optim/space.c',
    'check.c', 'defaults.c', 'metrics.c', 'model.c', 'option_table.c', 'option_value.c',
    'options.c', 'plan.c', 'predict.c', 'pretrain.c', 'training.c',
    dependencies: trainer_libraries),
  dependencies: trainer_libraries)

hpstrain = executable('hpstrain', 'main.c', dependencies: trainer, install: true)

subdir('dist')
