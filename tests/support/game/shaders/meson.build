# Each variant is compiled with its words defined as macros; '' is the plain shader.
variants = {
  'clusters.comp': ['tiles', 'depth_bounds', 'world_boxes', 'slices'],
  'deferred.comp': ['', 'heap', 'depth_bounds', 'world_boxes'],
  'deferred.frag': ['inverse', 'inverse-multiview', 'inverse-viewport', 'view_space', 'ray', 'subpass', 'volumes',
                    'volume', 'slopes', 'ray-distance', 'slopes-distance', 'volume-view_ray', 'volume-view_ray-distance'],
  'effect.frag': ['fog', 'contact_shadows', 'contact_depths', 'reflections',
                  'reflections_by_depth', 'reflections_along', 'motion_blur'],
  'fullscreen.vert': ['', 'viewport', 'modern', 'far', 'flip', 'ray', 'by_item', 'quad'],
  'hud.frag': ['', 'heap', 'bindless'],
  'hud.vert': ['', 'matrix', 'tag'],
  'post.comp': ['', 'boxed', 'heap', 'array'],
  'post.frag': ['', 'heap', 'multiview', 'bindless', 'modern', 'table', 'layers', 'fetch', 'frag_coord', 'history', 'mips',
                'bright', 'across', 'down', 'bloom', 'bright-multiview', 'across-multiview', 'down-multiview',
                'bloom-multiview', 'reprojected', 'resolve', 'region', 'texels', 'plain',
                'fetch_by_varying', 'fetch_turned', 'distance', 'border', 'array', 'store'],
  'scenery.comp': ['', 'clear'],
  'scenery.frag': ['', 'mesh'],
  'scenery.mesh': [''],
  'scenery.rchit': [''],
  'scenery.rgen': [''],
  'simulate.comp': [''],
  'sky.frag': ['', 'triangle', 'pixel'],
  'sky.vert': ['', 'far', 'ray', 'ray-given'],
  'smoke.frag': ['', 'view_z'],
  'stage.geom': [''],
  'stage.tesc': [''],
  'stage.tese': [''],
  'stage.vert': [''],
  'upscale.comp': ['', 'spatial', 'accumulate'],
  'volume.vert': ['', 'view_ray'],
  'water.frag': ['', 'waves', 'sliced', 'velocity', 'pixel_velocity'],
  'world.frag': ['', 'heap', 'bindless', 'modern', 'gbuffer', 'shadow', 'spot', 'cascades', 'cube', 'table', 'clustered',
                 'clustered-slices', 'gbuffer-drawn_distance', 'gbuffer-drawn_depth', 'velocity'],
  'world.vert': ['separate', 'separate-heap', 'separate-modern', 'separate-multiview', 'vp', 'vp-multiview', 'vp-multiview_address',
                 'vp-multiview_set', 'push_model', 'push_model-multiview', 'push_model-multiview_address',
                 'push_model-multiview_set', 'mvp', 'push', 'storage', 'address', 'words', 'row_major', 'dots', 'gl',
                 'half_pixel', 'spot', 'projected', 'projected-mirror',
                 'capture', 'replay', 'simulated', 'view_z', 'points', 'skinned', 'sprite', 'sprite_mvp', 'sprite_words'],
}

spirv_opt = find_program('spirv-opt')
game_spirv = []
foreach file, names : variants
  foreach variant : names
    name = variant == '' ? file : file + '-' + variant
    is_modern = variant.contains('modern') or file.split('.')[1] in ['mesh', 'rchit', 'rgen']
    flags = ['--target-env', is_modern ? 'vulkan1.3' : 'vulkan1.0']
    foreach word : variant == '' ? [] : variant.split('-')
      flags += '-D' + word.to_upper()
    endforeach
    plain = custom_target(input: file, output: name + '.spv',
      command: [glslang, '--quiet', flags, '@INPUT@', '-o', '@OUTPUT@'],
      depend_files: ['common.glsl', 'cull.glsl', 'heap.glsl', 'lights.glsl', 'scenery.glsl', 'surface.glsl'])
    game_spirv += [plain, custom_target(input: plain, output: name + '-optimised.spv',
      command: [spirv_opt, '-O', '@INPUT@', '-o', '@OUTPUT@'])]
  endforeach
endforeach

game_shaders = custom_target(input: game_spirv, output: 'shaders.c',
  command: [python, files('embed.py'), '@OUTPUT@', '@INPUT@'])
