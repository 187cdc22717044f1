# A variant's name, in capitals, is defined as a macro. These are too large to be the fuzzer's seeds.
limit_samples = []
foreach file, names : {
  'limits.vert': ['ranges', 'operations', 'variable', 'stores', 'loop', 'modes'],
  'limits.frag': ['images', 'branches', 'depth_reads', 'patches', 'factors', 'expression', 'places', 'calls',
                  'velocity', 'layers', 'marches', 'rays'],
}
  foreach variant : names
    foreach side : ['within', 'past']
      limit_samples += custom_target(input: file, output: '-'.join(file, variant, side) + '.spv',
        depend_files: 'repeat.glsl',
        command: [glslang, '--quiet', '-V', '-D' + variant.to_upper(), '-D' + side.to_upper(), '@INPUT@', '-o', '@OUTPUT@'])
    endforeach
  endforeach
endforeach
