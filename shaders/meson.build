# Each shader becomes NAME.h, which defines the words of its SPIR-V as `NAME_spirv`, with `_` for the dot.
shaders = {}
foreach path : ['check.comp', 'compose.vert', 'depth.vert', 'depth.frag', 'fade.comp', 'scope.frag',
    'synthesis/reduce.comp', 'synthesis/prepare_depth.comp', 'synthesis/remember.comp',
    'synthesis/search.comp', 'synthesis/splat.comp',
    'synthesis/typical_depth.comp', 'synthesis/warp_depth.frag']
  shaders += {fs.name(path): [path, []]}
endforeach
# These are built twice: see paint.glsl.
foreach name, painter : {'eye': ['eye.glsl', []], 'flat': ['flat.glsl', []], 'warp': ['synthesis/warp.glsl', []],
    'warp_one_view': ['synthesis/warp.glsl', ['-DONE_VIEW=true']]}
  shaders += {name + '.frag': [painter[0], ['-S', 'frag', painter[1]]],
    name + '.comp': [painter[0], ['-S', 'comp', '-DSTORE', painter[1]]]}
endforeach

shader_headers = []
foreach name, shader : shaders
  shader_headers += custom_target(name, input: shader[0], output: name + '.h', depfile: name + '.d',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', '--vn', name.underscorify() + '_spirv', shader[1],
      '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
shaders_dep = declare_dependency(sources: shader_headers, include_directories: include_directories('.'))
