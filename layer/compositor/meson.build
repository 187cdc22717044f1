# What the helper does without OpenXR, which the tests also run by itself.
synthesis_lib = static_library('synthesis', 'batch.c', 'auto_tune.c', 'views.c', 'synthesis/cadence.c', 'synthesis/scheduler.c',
  'synthesis/quality_limiter.c',
  dependencies: [gpu_dep, controls_dep, shaders_dep, dependency('vulkan')])
synthesis_dep = declare_dependency(link_with: synthesis_lib, dependencies: [gpu_dep, dependency('vulkan')])

subdir('overlay')
compositor_sources = files('atlas.c', 'bars.c', 'depth.c', 'depth_pass.c', 'dumper.c', 'frames.c', 'graphics.c', 'layers.c', 'visibility_mask.c', 'loop.c', 'main.c', 'presenter.c',
  'probe.c', 'refresh_rate.c', 'runtime/runtime.c', 'session.c', 'ui_atlas.c', 'swapchain.c')
present_exe = executable('unflat-present', compositor_sources,
  dependencies: [synthesis_dep, overlay_dep, ipc_dep, camera_dep, handover_dep, shaders_dep, dependency('openxr')],
  install: bits == 64, install_dir: library_dir, install_rpath: '$ORIGIN',
  # Meson would pad a shorter one with a folder's name, which the loader would look for in the game's working directory.
  build_rpath: '$ORIGIN')
