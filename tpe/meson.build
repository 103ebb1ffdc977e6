tpe = declare_dependency(
  link_with: static_library('tpe', 'mixture.c', 'parzen.c', 'tpe.c',
    link_with: static_library('tpe_kernel', 'kernel.c',
      c_args: vector_arguments, dependencies: base),
    dependencies: model),
  dependencies: model)
