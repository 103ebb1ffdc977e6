# What the samplers share. It stands apart from `core` so that the client needs no GSL.
model_dependencies = [core, gsl, dependency('nlopt')]
model = declare_dependency(
  link_with: static_library('model',
    'ascend.c', 'bias.c', 'climb.c', 'digest.c', 'drift.c', 'era.c', 'excursion.c', 'ladder.c',
    'likeness.c', 'outlook.c', 'plateau.c', 'prospects.c', 'question.c', 'regression.c', 'sobol.c',
    'standing.c', 'walls.c', 'warp.c',
    dependencies: model_dependencies),
  dependencies: model_dependencies)

# For files of inner loops, which never see a NaN or an infinity: it lets the compiler reorder sums
# and call the C library's vector exp.
vector_arguments = ['-O3', '-ffast-math']
