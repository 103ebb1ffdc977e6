# Each target, and what it links with.
fuzz_targets = {
  'data_file': [data],
  'output': [core],
  'request': [daemon],
  'spec': [core],
  'model_file': [trainer],
}

foreach name, libraries : fuzz_targets
  if get_option('fuzz')
    executable('fuzz_' + name, name + '.c', dependencies: libraries, link_args: '-fsanitize=fuzzer')
  else
    test('fuzz_' + name,
      executable('replay_' + name, name + '.c', 'replay.c', dependencies: libraries),
      args: meson.current_source_dir() / 'seeds' / name)
  endif
endforeach
