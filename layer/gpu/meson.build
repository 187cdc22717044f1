stb_write_dep = declare_dependency(link_with: static_library('stb_write', 'stb_write.c'), dependencies: libm)

# Composing and warping also serve the window, inside the game's process: they link neither loader.
gpu_lib = static_library('gpu', 'check_hypotheses.c', 'checker.c', 'compose.c', 'dump.c', 'gpu.c', 'hud_alpha.c',
  'one_view.c', 'pipelines.c', 'rays.c', 'synthesis_parameters.c', 'synthesiser.c',
  dependencies: [base_dep, check_dep, controls_dep, json_dep, shaders_dep, stb_write_dep])
gpu_dep = declare_dependency(link_with: gpu_lib, dependencies: [base_dep, check_dep, json_dep, stb_write_dep])
