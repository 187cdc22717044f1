test('pacing', executable('test-pacing', 'test_pacing.c', dependencies: [pacing_dep, cmocka]))
test('resolution', executable('test-resolution', 'test_resolution.c', dependencies: [pacing_dep, libm, cmocka]))
