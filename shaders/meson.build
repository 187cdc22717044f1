# Each shader becomes NAME.h, which defines the words of its SPIR-V as `NAME_spirv`, with `_` for the dot.
shader_headers = []
foreach path : ['compose.vert', 'depth.vert', 'depth.frag', 'eye.frag', 'flat.frag', 'scope.frag',
    'synthesis/reduce.comp', 'synthesis/search.comp',
    'synthesis/splat.comp', 'synthesis/warp.comp']
  name = fs.name(path)
  shader_headers += custom_target(name, input: path, output: name + '.h', depfile: name + '.d',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', '--vn', name.underscorify() + '_spirv',
      '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
shaders_dep = declare_dependency(sources: shader_headers, include_directories: include_directories('.'))
