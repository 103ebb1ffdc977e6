# What is installed beside the programs.
datadir = get_option('datadir')
docdir = datadir / 'doc/hps'

install_data('space.schema.json', install_dir: datadir / 'hps')
install_data('hpsctl.bash', rename: 'hpsctl', install_dir: datadir / 'bash-completion/completions')
install_subdir('../docs', install_dir: docdir)
# The quick start builds hps, so it works only among the sources.
install_subdir('../examples', install_dir: docdir, exclude_files: 'quickstart.sh')

# systemd looks for user units under share/ too, which unlike lib/ also holds for ~/.local.
configure_file(input: 'hpsd.service.in', output: 'hpsd.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: (get_option('prefix') == '/usr' ? 'lib' : datadir) / 'systemd/user')

if find_program('scdoc', required: false).found() and meson.can_run_host_binaries()
  foreach name, program : {'hpsd': hpsd, 'hpsctl': hpsctl, 'hpstrain': hpstrain}
    custom_target(name + '.1',
      input: ['man/fill.py', 'man' / name + '.1.scd'],
      output: name + '.1',
      command: [find_program('python3'), '@INPUT@', program],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1')
  endforeach
endif
