subdir('shaders')
subdir('limits')

validator = declare_dependency(dependencies: [cc.find_library('SPIRV-Tools'), cc.find_library('stdc++')])
spirv_support = declare_dependency(link_with: static_library('support', 'support.c', include_directories: includes),
  dependencies: validator)
spirv_check = executable('spirv-check', 'check.c', dependencies: [spirv_dep, base_dep, spirv_support])

spirv_fuzz = executable('spirv-fuzz', 'fuzz.c', spirv_sources, include_directories: includes,
  c_args: sanitize_args + '-O1', link_args: sanitize_args, dependencies: [libm, spirv_support])

foreach name, link_args : {'analysis': [], 'give_ups': [], 'replacement': [],
                           'limits': '-Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray'}
  test('spirv-' + name, executable('test_' + name, 'test_' + name + '.c', link_args: link_args,
    c_args: '-DSAMPLES_DIR="@0@"'.format(spirv_samples_dir), dependencies: [spirv_dep, spirv_support, cmocka]),
    depends: [spirv_samples, limit_samples])
endforeach
test('spirv-rewrites-are-valid', spirv_check, args: spirv_samples, timeout: 120)
test('spirv-fuzz', spirv_fuzz, args: ['10000', '1', spirv_samples], timeout: 120)
benchmark('spirv-speed', spirv_check, args: ['--time', spirv_samples], timeout: 120)
