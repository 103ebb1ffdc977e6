project('hps', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  # gnu2x is C23, by the one name that Debian 12's meson knows too.
  default_options: ['c_std=gnu2x', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
# Clang builds the fuzzers.
if not cc.version().version_compare(cc.get_id() == 'clang' ? '>= 22' : '>= 16')
  error('hps needs GCC 16 or later; name it with CC=')
endif
add_project_arguments(
  '-D_GNU_SOURCE', '-DHPS_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wmissing-prototypes', '-Wno-unused-parameter', '-Wno-psabi',
  language: 'c')
# Nothing reads errno after mathematics. To set it, even pow(x, 2) would have to be a call.
add_project_arguments('-fno-math-errno', language: 'c')

root = include_directories('.')
libm = cc.find_library('m')
threads = dependency('threads')
jansson = dependency('jansson', version: '>= 2.13')
openblas = dependency('openblas')
# pkg-config's gsl brings the slow gslcblas, which would serve cblas_* in OpenBLAS's place.
gsl = declare_dependency(dependencies: [
  cc.find_library('gsl', has_headers: 'gsl/gsl_version.h'), openblas])

# The programs find hpstrain beside themselves, so in the build tree they get a link to it.
hpstrain_link = {
  'output': 'hpstrain',
  'command': [find_program('ln'), '-sf', '../trainer/hpstrain', '@OUTPUT@'],
  'build_by_default': true,
}

subdir('core')
subdir('core/model')
subdir('tpe')
subdir('gp')
subdir('store')
subdir('trainer')
subdir('daemon')
subdir('client')
subdir('packaging')

subdir('tests')
