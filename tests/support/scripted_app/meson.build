scripted_app_shaders = []
foreach name : ['quad.vert', 'quad.frag', 'uniform.vert', 'paint.comp', 'counting.vert', 'counting.frag',
                'marking.frag', 'lists.frag', 'pixels.vert', 'pixels.frag', 'through.geom', 'black.geom']
  scripted_app_shaders += custom_target('scripted_app-' + name, input: name, output: name + '.h',
    command: [glslang, '--quiet', '-V', '--vn', name.underscorify(), '-o', '@OUTPUT@', '@INPUT@'])
endforeach
foreach name : ['plain', 'counting', 'steered']
  scripted_app_shaders += custom_target('scripted_app-levels-' + name, input: 'levels.comp',
    output: 'levels_@0@.h'.format(name), depend_files: 'levels.h',
    command: [glslang, '--quiet', '-V', '-DLEVELS_' + name.to_upper(), '--vn', 'levels_' + name, '-o', '@OUTPUT@', '@INPUT@'])
endforeach

executable('scripted-app', 'bindings.c', 'blends.c', 'counts.c', 'dispatches.c', 'rare_draws.c',
  'device.c', 'indirect.c', 'late_geometry.c', 'main.c', 'rare.c', 'rare_copies.c', 'rare_frames.c', 'scene.c',
  'rare_translators.c', 'sketch.c', 'resources.c', 'threads.c', 'window.c', scripted_app_shaders,
  include_directories: includes, dependencies: [dependency('vulkan'), dependency('xcb'), libm, threads])

shared_library('fault_injection', 'fault_injection.c', include_directories: [includes, '..'], dependencies: libdl)
configure_file(input: 'fault_injection.json.in', output: 'fault_injection.json', copy: true)
