frame_player = executable('frame-player', 'main.c', 'script.c', dependencies: [synthesis_dep, link_dep])
