foreach name : ['certainty', 'judge']
  test('check-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [check_dep, libm, cmocka]))
endforeach
