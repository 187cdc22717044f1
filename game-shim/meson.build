subdir('shim')
subdir('hooks')
