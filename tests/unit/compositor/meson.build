foreach name : ['cadence', 'cuts', 'one_view', 'quality_limiter', 'views']
  test('compositor-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [synthesis_dep, cmocka]))
endforeach
