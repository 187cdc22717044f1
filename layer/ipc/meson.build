ipc_lib = static_library('ipc', 'channel.c', 'host_copy.c', 'game.c', 'helper.c', 'image.c', 'watchdog.c', 'launch.c', 'pace.c',
  'control.c', 'runtime.c', dependencies: base_dep)
ipc_dep = declare_dependency(link_with: ipc_lib, dependencies: base_dep)
