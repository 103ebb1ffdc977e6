instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma', '-mbmi'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma', '-mbmi', '-mprefer-vector-width=512'],
  }
endif

simd = []
foreach name, flags : instruction_sets
  simd += static_library('simd_' + name,
    'simd/losses.c', 'simd/tiles.c', 'simd/units.c', 'simd/vectors.c',
    c_args: flags + ['-DSET_' + name, '-ffp-contract=fast', '-fopenmp-simd'],
    include_directories: root)
endforeach

kernels = declare_dependency(
  link_with: static_library('kernels', 'engine.c', 'kernels.c', 'matrix.c', 'product.c', 'team.c',
    link_with: simd, dependencies: [base, threads]),
  dependencies: [base, threads])
