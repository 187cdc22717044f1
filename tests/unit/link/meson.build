foreach name : ['link', 'pace', 'runtime']
  test('link-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [link_dep, cmocka]),
    timeout: 120)
endforeach
