data_libraries = [core, table]
data = declare_dependency(
  link_with: static_library('data',
    # Formats.
    'array.c', 'delimited.c', 'generated.c', 'idx.c', 'labels.c', 'libsvm.c', 'npy.c', 'origin.c',
    'source.c',
    # What is learnt from the rows.
    'account.c', 'binding.c', 'date.c', 'date_column.c', 'encoding.c', 'features.c', 'precedent.c',
    'scheme.c', 'split.c', 'survey.c', 'targets.c', 'vocabulary.c',
    # The encoded rows.
    'blob.c', 'cache.c', 'cache_key.c', 'dataset.c', 'gather.c', 'image.c', 'pack.c',
    dependencies: data_libraries),
  dependencies: data_libraries)
