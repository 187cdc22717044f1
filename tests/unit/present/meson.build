foreach name : ['cadence', 'cuts', 'governor', 'views']
  test('present-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [synthesis_dep, cmocka]))
endforeach
