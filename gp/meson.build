gp = declare_dependency(
  link_with: static_library('gp',
    'acquisition.c', 'detour.c', 'fit.c', 'gp.c', 'hints.c', 'improvement.c', 'inputs.c',
    'posterior.c', 'prior.c', 'shear.c', 'surrogate.c', 'targets.c',
    link_with: static_library('gp_kernel', 'kernel.c',
      c_args: vector_arguments, dependencies: base),
    dependencies: model),
  dependencies: model)
