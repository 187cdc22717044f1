frame_player = executable('frame-player', 'main.c', 'script.c', dependencies: [synthesis_dep, link_dep])
shared_module('frame-clock', 'frame_clock.c', dependencies: dependency('dl'))
