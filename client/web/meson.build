d3 = meson.global_source_root() / get_option('d3')
page_arguments = []
if import('fs').is_file(d3)
  page_arguments += '-DD3_FILE="@0@"'.format(d3)
else
  warning('There is no', d3, 'so hpsctl gets no report or dashboard.',
          'Install node-d3, or give the path of d3.min.js (version 5) with -Dd3=')
endif
