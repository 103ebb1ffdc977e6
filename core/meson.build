# What every program shares, the trainer included.
base = declare_dependency(
  link_with: static_library('base', 'error.c', 'memory.c', 'suggest.c', include_directories: root),
  include_directories: root,
  dependencies: libm)

core_dependencies = [base, jansson, dependency('libpcre2-8')]
core = declare_dependency(
  link_with: static_library('core',
    'command.c', 'curve.c', 'fields.c', 'file.c', 'goals.c', 'history.c', 'json.c', 'lines.c',
    'mention.c', 'numeral.c', 'output.c', 'parameter.c', 'parameter_parse.c', 'pattern.c',
    'preflight.c', 'process.c', 'report.c', 'rpc.c', 'space.c', 'space_parse.c', 'spec.c', 'text.c',
    'trial.c',
    dependencies: core_dependencies),
  dependencies: core_dependencies)

# CSV files as people save them, for the trainer and for `hpsctl import`.
table_libraries = [base, cc.find_library('csv', has_headers: 'csv.h'), dependency('zlib'),
                   dependency('libutf8proc')]
table = declare_dependency(
  link_with: static_library('table',
    'gzip.c', 'table.c', 'table/byte_order_mark.c', 'table/cell.c', 'table/layout.c',
    'table/records.c',
    dependencies: table_libraries),
  dependencies: table_libraries)
