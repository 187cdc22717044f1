subdir('shaders')

test_game = executable('test-game', 'main.c', 'settings.c', game_shaders,
  'engine/descriptors.c', 'engine/display.c', 'engine/draws.c', 'engine/frame.c', 'engine/gpu.c', 'engine/graph.c',
  'engine/heap.c', 'engine/passes.c', 'engine/pipelines.c', 'engine/rays.c', 'engine/record.c', 'engine/resources.c',
  'engine/transfers.c', 'engine/uploads.c',
  'scene/assets.c', 'scene/camera.c', 'scene/hud.c', 'scene/post.c', 'scene/scene.c', 'scene/scenery.c', 'scene/upscale.c', 'scene/world.c',
  include_directories: includes,
  dependencies: [dependency('vulkan'), dependency('xcb'), dependency('cglm').partial_dependency(compile_args: true),
                 stb_write_dep, libm, threads])
