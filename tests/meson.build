subdir('unit')
subdir('game')
subdir('mock')
