foreach name : ['history', 'ladder', 'start']
  test('ladder-' + name, executable('test-' + name, 'test_' + name + '.c', include_directories: '../base',
    dependencies: [ladder_dep, cmocka]))
endforeach
