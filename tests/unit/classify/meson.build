test('image-kind', executable('test_image_kind', 'test_image_kind.c', dependencies: [classify_dep, cmocka]))
test('frame-model', executable('test_frame_model', 'test_frame_model.c', 'script.c', dependencies: [classify_dep, cmocka]))
test('counts', executable('test_counts', 'test_counts.c', dependencies: [classify_dep, cmocka]))
test('ruling', executable('test_ruling', 'test_ruling.c', dependencies: [classify_dep, cmocka]))
