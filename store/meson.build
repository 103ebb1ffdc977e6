store_dependencies = [core, dependency('sqlite3', version: '>= 3.27')]
store = declare_dependency(
  link_with: static_library('store',
    'attempts.c', 'pareto.c', 'query.c', 'reports.c', 'schema.c', 'store.c', 'studies.c', 'trials.c',
    dependencies: store_dependencies),
  dependencies: store_dependencies)
