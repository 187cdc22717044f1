test('stereo', executable('test_stereo', 'test_stereo.c', dependencies: [stereo_dep, cmocka]))
test('outline', executable('test_outline', 'test_outline.c', dependencies: [stereo_dep, cmocka]))
