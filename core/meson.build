# What every program shares, the trainer included.
base = declare_dependency(
  link_with: static_library('base', 'error.c', 'memory.c', 'suggest.c', include_directories: root),
  include_directories: root,
  dependencies: libm)
