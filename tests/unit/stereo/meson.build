test('stereo', executable('test_stereo', 'test_stereo.c', dependencies: [stereo_dep, cmocka]))
