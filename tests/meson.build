if not (dependency('cmocka', required: get_option('tests')).found() and dependency('xcb', required: get_option('tests')).found())
  subdir_done()
endif
subdir('unit')
subdir('game')
subdir('mock')
subdir('puppet')
subdir('present')
subdir('input')
