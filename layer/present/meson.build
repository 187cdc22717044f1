stb_write_dep = declare_dependency(link_with: static_library('stb_write', 'compose/stb_write.c'), dependencies: libm)

# Composing also serves the window, inside the game's process: it links neither loader.
compose_lib = static_library('compose', 'compose/compose.c', 'compose/dump.c', 'compose/gpu.c', 'compose/hud_alpha.c',
  'compose/pipelines.c', 'compose/rays.c', dependencies: [base_dep, shaders_dep, stb_write_dep])
compose_dep = declare_dependency(link_with: compose_lib, dependencies: [base_dep, stb_write_dep])

# What the helper does without OpenXR, which the tests also run by itself.
synthesis_lib = static_library('synthesis', 'batch.c', 'race.c', 'views.c', 'synthesis/cadence.c', 'synthesis/director.c',
  'synthesis/governor.c', 'synthesis/parameters.c', 'synthesis/synthesiser.c',
  dependencies: [compose_dep, controls_dep, shaders_dep, dependency('vulkan')])
synthesis_dep = declare_dependency(link_with: synthesis_lib, dependencies: [compose_dep, dependency('vulkan')])

subdir('play')
present_sources = files('atlas.c', 'bars.c', 'depth.c', 'depth_pass.c', 'dumper.c', 'frames.c', 'graphics.c', 'layers.c', 'lenses.c', 'loop.c', 'main.c', 'picture.c',
  'probe.c', 'refresh_rate.c', 'runtime.c', 'session.c', 'sheet.c', 'swapchain.c')
present_exe = executable('unflat-present', present_sources,
  dependencies: [synthesis_dep, play_dep, link_dep, stereo_dep, handover_dep, shaders_dep, dependency('openxr')],
  install: bits == 64, install_dir: library_dir, install_rpath: '$ORIGIN',
  # Meson would pad a shorter one with a folder's name, which the loader would look for in the game's working directory.
  build_rpath: '$ORIGIN')
