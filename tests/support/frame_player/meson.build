frame_player = executable('frame-player', 'main.c', 'script.c', dependencies: [synthesis_dep, camera_dep, ipc_dep, json_dep])
shared_module('frame_clock', 'frame_clock.c',
  dependencies: [base_dep.partial_dependency(includes: true, compile_args: true), dependency('dl')])
