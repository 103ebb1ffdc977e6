# What the samplers share. It stands apart from `core` so that the client needs no GSL.
model = declare_dependency(
  link_with: static_library('model',
    'bias.c', 'climb.c', 'digest.c', 'forecast.c', 'question.c', 'regression.c', 'sobol.c',
    'standing.c', 'warp.c',
    dependencies: [core, gsl]),
  dependencies: [core, gsl])

# For files of inner loops, which never see a NaN or an infinity: it lets the compiler reorder sums
# and call the C library's vector exp.
vector_arguments = ['-O3', '-ffast-math']
