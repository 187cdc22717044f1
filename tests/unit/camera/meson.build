test('stereo', executable('test_stereo', 'test_stereo.c', dependencies: [camera_dep, cmocka]))
test('hidden-area-mesh', executable('test_hidden_area_mesh', 'test_hidden_area_mesh.c', dependencies: [camera_dep, cmocka]))
test('shadow', executable('test_shadow', 'test_shadow.c', dependencies: [camera_dep, cmocka]))
