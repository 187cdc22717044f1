puppet_shaders = []
foreach name : ['quad.vert', 'quad.frag', 'uniform.vert', 'paint.comp']
  puppet_shaders += custom_target('puppet-' + name, input: name, output: name + '.h',
    command: [glslang, '--quiet', '-V', '--vn', name.underscorify(), '-o', '@OUTPUT@', '@INPUT@'])
endforeach

executable('puppet', 'device.c', 'indirect.c', 'main.c', 'rare.c', 'rare_copies.c', 'rare_frames.c', 'scene.c',
  'sketch.c', 'things.c', 'threads.c', 'window.c', puppet_shaders,
  include_directories: includes, dependencies: [dependency('vulkan'), dependency('xcb'), libm, threads])

shared_library('saboteur', 'saboteur.c', include_directories: includes, dependencies: libdl)
configure_file(input: 'saboteur.json.in', output: 'saboteur.json', copy: true)
