test('pacing', executable('test-pacing', 'test_pacing.c', dependencies: [pacing_dep, cmocka]))
test('pacing-fuzz', executable('fuzz-timing', 'fuzz_timing.c', timing_readers, '../../../game-shim/cli/report_plot.c',
  '../../../layer/pacing/beat.c', include_directories: '../../../game-shim/cli', dependencies: [base_dep, json_dep, cmocka],
  c_args: sanitize_args, link_args: sanitize_args, override_options: ['optimization=1']), timeout: 120)
test('resolution', executable('test-resolution', 'test_resolution.c', dependencies: [pacing_dep, libm, cmocka]))
