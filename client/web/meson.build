# The chart library is the system's, embedded so that a report needs no network.
page_parts = []
if import('fs').is_file(get_option('d3'))
  page_parts = files(
    'page.html', 'style.css', get_option('d3'),
    'scripts/dom.js', 'scripts/format.js', 'scripts/source.js', 'scripts/model.js',
    'scripts/scales.js', 'scripts/palette.js', 'scripts/thinning.js', 'scripts/surface.js',
    'scripts/plot.js', 'scripts/summary.js', 'scripts/history.js', 'scripts/curves.js',
    'scripts/importance.js', 'scripts/pareto.js', 'scripts/parallel.js', 'scripts/slices.js',
    'scripts/timeline.js', 'scripts/table.js', 'scripts/details.js', 'scripts/app.js')
else
  warning('There is no', get_option('d3'), 'so hpsctl gets no report or dashboard.',
          'Install node-d3, or give the path of d3.min.js (version 5) with -Dd3=')
endif

page_text = custom_target('page',
  input: page_parts,
  output: 'page_text.c',
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', page_parts])
