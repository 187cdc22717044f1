unflat_command = executable('unflat', 'main.c', 'run.c', dependencies : base_dep, install : true, install_dir : 'bin')
