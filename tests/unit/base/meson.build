foreach name : ['settings', 'process', 'map', 'overrides', 'image_pattern']
  test('base-' + name, executable('test-' + name, 'test_@0@.c'.format(name), dependencies: [base_dep, cmocka]))
endforeach
