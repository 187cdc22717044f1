# The readers are compiled again, so that they are fuzzed under sanitizers in every native build.
under_sanitizers = {'c_args': sanitize_args, 'link_args': sanitize_args, 'override_options': ['optimization=1']}
fuzz_dep = declare_dependency(include_directories: includes, dependencies: [base_deps, cmocka],
  link_whole: static_library('fuzzed-base', 'mutate.c', base_sources, build_id, include_directories: includes,
    dependencies: base_deps, c_args: sanitize_args, override_options: 'optimization=1'))

fuzzers = {
  'cache': [['../../../layer/vulkan/core/game_cache.c', '../../../layer/vulkan/core/give_up.c'], [], declare_dependency()],
  'capture': [[classify_sources, trace_sources, camera_sources], [], spirv_dep],
  'files': [[steam_list_source], '../../../cli', []],
  'models': [[model_sources, '../../../layer/controls/geometry.c'], [],
    [json_dep, stb_write_dep, declare_dependency(link_with: stb_read_lib)]],
  'timing': [[timing_readers, '../../../cli/report_plot.c', '../../../layer/pacing/frame_timing.c'],
    '../../../cli', json_dep],
}
if is_variable('hooks_lib')
  fuzzers += {'profiles': [[hooks_sources, '../hooks/host.c'], port_includes, hooks_libraries]}
endif
foreach name, parts : fuzzers
  test('fuzz-' + name, executable('fuzz-' + name, name + '.c', parts[0], include_directories: parts[1],
    dependencies: [fuzz_dep, parts[2]], kwargs: under_sanitizers), timeout: 120)
endforeach
