subdir('web')

client_dependencies = [core, table]
client = declare_dependency(
  link_with: static_library('client',
    'arguments.c', 'cell.c', 'client.c', 'columns.c', 'describe.c', 'draft.c', 'follow.c',
    'format.c', 'known.c', 'listing.c', 'pages.c', 'plot.c', 'progress.c', 'rehearsal.c',
    'results.c', 'scores.c', 'sheet.c', 'sheet_columns.c', 'sheet_outcome.c', 'sheet_params.c',
    'sheet_row.c', 'state.c', 'subcommand.c', 'summary_rows.c', 'tallies.c', 'terminal.c',
    'two_headers.c',
    'commands/ask.c', 'commands/backup.c', 'commands/best.c', 'commands/cancel.c',
    'commands/check.c', 'commands/dashboard.c', 'commands/delete.c', 'commands/import.c',
    'commands/importance.c', 'commands/init.c', 'commands/kill.c', 'commands/logs.c',
    'commands/pause.c', 'commands/report.c', 'commands/rerun.c', 'commands/resume.c',
    'commands/status.c', 'commands/submit.c', 'commands/tell.c', 'commands/trials.c',
    'commands/try.c', 'commands/wait.c', 'commands/watch.c',
    'web/feed.c', 'web/page.c', 'web/parts.c',
    c_args: page_arguments,
    dependencies: client_dependencies),
  dependencies: client_dependencies)

hpsctl = executable('hpsctl', 'main.c', dependencies: client, install: true)
hps_dashboard = executable('hps-dashboard', 'web/server.c',
  dependencies: [client, dependency('libmicrohttpd', version: '>= 0.9.71')],
  install: true)

custom_target('hpstrain-for-hpsctl', depends: hpstrain, kwargs: hpstrain_link)
