link_lib = static_library('link', 'channel.c', 'ferry.c', 'game.c', 'helper.c', 'image.c', 'keeper.c', 'launch.c', 'pace.c',
  'runtime.c', dependencies: base_dep)
link_dep = declare_dependency(link_with: link_lib, dependencies: base_dep)
