subdir('shim')
subdir('hooks')
subdir('cli')
