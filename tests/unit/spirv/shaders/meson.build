# A variant's name, in capitals, is defined as a macro. Each is built as glslang writes SPIR-V 1.0 and through the
# optimiser, and some as SPIR-V 1.6 too.
spirv_variants = {
  'position.vert': ['separate', 'left', 'row_major', 'pushed', 'address', 'address_bits', 'instanced', 'own_model',
                    'skinned', 'calls', 'copied', 'clamped', 'words', 'registers', 'legacy', 'remapped', 'lens',
                    'branches', 'culled', 'specialised', 'billboard', 'logarithmic', 'sky', 'direction', 'flat',
                    'far', 'blended', 'unknown', 'sprite', 'sprite_floor', 'sprite_wall', 'sprite_words',
                    'sprite_indexed', 'sprite_sized', 'sprite_homography', 'clipped', 'in_struct', 'packed', 'modes',
                    'pretransformed', 'mirrored'],
  'screen.frag': ['point', 'clouds', 'two_calls', 'either_view', 'inverted', 'fetched', 'attached', 'own_point',
                  'neighbours', 'volume', 'ray', 'slopes', 'sky', 'sky_ray', 'water', 'projective', 'soft',
                  'occluded', 'history', 'tiles', 'steps', 'plain_shift', 'mirror', 'velocity', 'drawn_velocity',
                  'pixel_velocity', 'plain_velocity', 'plain_fog', 'plain_grade', 'plain_blur', 'plain_refraction',
                  'plain_per_pixel', 'slices', 'filtered', 'plain_blocks'],
  'lights.comp': ['boxes', 'rows', 'corners', 'plain_colliders', 'plain_instances', 'plain_terrain'],
  'images.frag': ['all'],
  'stages.frag': ['apart', 'falling'],
  'effects.frag': ['all'],
  'effects.comp': ['all', 'sky'],
  'steering.comp': ['last_group', 'address', 'queue', 'lock', 'plain_list', 'plain_shared'],
  'captured.geom': ['all'],
}

spirv_samples = []
foreach file, names : spirv_variants
  foreach variant : names
    name = file + '-' + variant
    compile = [glslang, '--quiet', '-D' + variant.to_upper(), '@INPUT@', '-o', '@OUTPUT@', '--target-env']
    plain = custom_target(input: file, output: name + '-plain.spv', command: compile + 'vulkan1.0')
    spirv_samples += [
      plain,
      custom_target(input: plain, output: name + '-optimised.spv',
        command: [find_program('spirv-opt'), '-O', '@INPUT@', '-o', '@OUTPUT@']),
    ]
    if variant in ['all', 'address', 'volume', 'slopes']
      spirv_samples += custom_target(input: file, output: name + '-modern.spv', command: compile + 'vulkan1.3')
    endif
  endforeach
endforeach
spirv_samples_dir = meson.current_build_dir()
