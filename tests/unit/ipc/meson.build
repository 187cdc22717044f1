foreach name : ['ipc', 'pace', 'runtime']
  test('ipc-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [ipc_dep, cmocka]),
    timeout: 120)
endforeach
