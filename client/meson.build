client = declare_dependency(
  link_with: static_library('client',
    'arguments.c', 'cell.c', 'client.c', 'columns.c', 'describe.c', 'follow.c', 'format.c',
    'listing.c', 'progress.c', 'results.c', 'subcommand.c', 'terminal.c',
    'commands/ask.c', 'commands/backup.c', 'commands/best.c', 'commands/cancel.c',
    'commands/check.c', 'commands/delete.c', 'commands/importance.c', 'commands/kill.c',
    'commands/logs.c', 'commands/pause.c', 'commands/rerun.c', 'commands/resume.c',
    'commands/status.c', 'commands/submit.c', 'commands/tell.c', 'commands/trials.c',
    'commands/try.c', 'commands/wait.c',
    dependencies: core),
  dependencies: core)

hpsctl = executable('hpsctl', 'main.c', dependencies: client, install: true)
