foreach name : ['settings', 'process']
  test('base-' + name, executable('test-' + name, 'test_@0@.c'.format(name), dependencies: [base_dep, cmocka]))
endforeach

# The readers are compiled again, so that they are fuzzed under sanitizers in every native build.
sanitize_args = meson.is_cross_build() or get_option('b_sanitize') != 'none' ? [] : ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
test('base-fuzz', executable('fuzz-files', 'fuzz_files.c', base_sources, build_id, steam_list_source,
  include_directories: [includes, '../../../game-shim/cli'], dependencies: [base_deps, cmocka],
  c_args: sanitize_args, link_args: sanitize_args, override_options: ['optimization=1']))
