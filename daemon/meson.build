subdir('search')

# Both sides of an attempt's folder.
attempt_folder = static_library('attempt-folder', 'supervisor/log.c', 'supervisor/proc.c',
  dependencies: core)

# Small and apart from hpsd, so that it starts quickly and costs each trial little memory.
supervisor = executable('hps-supervisor',
  'supervisor/capture.c', 'supervisor/main.c', 'supervisor/witness.c',
  link_with: attempt_folder,
  dependencies: core,
  install: true)

daemon_dependencies = [store, search, dependency('libuv', version: '>= 1.43'), threads]
daemon_library = static_library('daemon',
  'daemon.c', 'disk.c', 'folder.c', 'lookout.c',
  'api/adding.c', 'api/asking.c', 'api/call.c', 'api/connection.c', 'api/insight.c', 'api/itself.c',
  'api/logs.c', 'api/methods.c', 'api/server.c', 'api/studies.c', 'api/submit.c', 'api/telling.c',
  'api/trials.c', 'api/watch.c',
  'run/attempt.c', 'run/gpus.c', 'run/job.c', 'run/local.c', 'run/outcome.c', 'run/scheduler.c',
  'run/slurm.c',
  'study/budget.c', 'study/change.c', 'study/claim.c', 'study/digest.c', 'study/live.c',
  'study/proposer.c', 'study/pruning.c', 'study/salvage.c', 'study/study.c', 'study/upkeep.c',
  'study/view.c',
  link_with: attempt_folder,
  dependencies: daemon_dependencies)
daemon = declare_dependency(link_with: daemon_library, dependencies: daemon_dependencies)

hpsd = executable('hpsd', 'control.c', 'main.c', dependencies: daemon, install: true)
custom_target('hpstrain-for-hpsd', depends: hpstrain, kwargs: hpstrain_link)
