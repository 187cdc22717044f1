install_man('unflat.1', install_dir: 'share/man/man1')
install_data('unflat.bash', rename: 'unflat', install_dir: 'share/bash-completion/completions')

steam_list_source = files('steam_list.c')
timing_readers = files('report_log.c', 'steamvr_file.c')
unflat_command = executable('unflat', 'config.c', 'doctor.c', 'doctor_gpu.c', 'doctor_layer.c', 'game.c', 'known_games.c', 'main.c', 'manifests.c',
  'capture.c', 'capture_contents.c', 'inspect.c', 'replay.c', 'messages.c', 'profile.c', 'run.c', 'shortcut.c', steam_list_source,
  'report.c', 'report_plot.c', 'steamvr.c', timing_readers,
  dependencies: [classify_dep, spirv_dep, ipc_dep, pacing_dep, json_dep], install: bits == 64, install_dir: 'bin')
