subdir('data')
