foreach name : ['settings', 'process', 'map']
  test('base-' + name, executable('test-' + name, 'test_@0@.c'.format(name), dependencies: [base_dep, cmocka]))
endforeach
