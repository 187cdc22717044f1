stb_write_dep = declare_dependency(link_with: static_library('stb_write', 'stb_write.c'), dependencies: libm)

# Composing also serves the window, inside the game's process: it links neither loader.
gpu_lib = static_library('gpu', 'compose.c', 'dump.c', 'gpu.c', 'hud_alpha.c',
  'pipelines.c', 'rays.c', dependencies: [base_dep, json_dep, shaders_dep, stb_write_dep])
gpu_dep = declare_dependency(link_with: gpu_lib, dependencies: [base_dep, json_dep, stb_write_dep])
