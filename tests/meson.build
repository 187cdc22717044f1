subdir('unit')
subdir('game')
subdir('mock')
subdir('puppet')
