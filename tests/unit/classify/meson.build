test('image-kind', executable('test_image_kind', 'test_image_kind.c', dependencies: [classify_dep, cmocka]))
