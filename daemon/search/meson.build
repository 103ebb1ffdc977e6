# Without their own folder on the include path, where search.h would hide the C library's.
advice_library = static_library('advice',
  'advice.c', 'importance.c', 'kinds.c', 'landscape.c', 'precedents.c', 'prune_auto.c',
  'prune_baselines.c', 'pruner.c', 'runs.c',
  implicit_include_directories: false,
  dependencies: gp)

samplers = [tpe, gp]
search_library = static_library('search',
  'auto.c', 'baselines.c', 'fresh_start.c', 'grid.c', 'linear.c', 'opening.c', 'search.c',
  implicit_include_directories: false,
  dependencies: samplers)

search = declare_dependency(link_with: [advice_library, search_library], dependencies: samplers)
