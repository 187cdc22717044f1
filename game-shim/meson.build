subdir('shim')
subdir('cli')
