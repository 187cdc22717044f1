stb_write_dep = declare_dependency(link_with: static_library('stb_write', 'compose/stb_write.c'), dependencies: libm)

# Composing also serves the window, inside the game's process: it links neither loader.
compose_lib = static_library('compose', 'compose/compose.c', 'compose/dump.c', 'compose/gpu.c', 'compose/hud_alpha.c',
  'compose/pipelines.c', 'compose/rays.c', dependencies: [base_dep, shaders_dep, stb_write_dep])
compose_dep = declare_dependency(link_with: compose_lib, dependencies: [base_dep, stb_write_dep])

present_sources = files('atlas.c', 'dumper.c', 'frames.c', 'graphics.c', 'layers.c', 'loop.c', 'main.c', 'picture.c', 'runtime.c',
  'session.c', 'sheet.c', 'stage.c', 'views.c')
present_exe = executable('unflat-present', present_sources,
  dependencies: [compose_dep, link_dep, dependency('vulkan'), dependency('openxr')],
  install: true, install_dir: get_option('libexecdir') / 'unflat')
