cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
  subdir('fuzz')
  shared_module('faults', 'system/faults.c', dependencies: cc.find_library('dl'),
    override_options: 'b_sanitize=none')
endif
