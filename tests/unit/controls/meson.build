foreach name : ['buttons', 'pointer', 'panel', 'stage']
  test('controls-' + name, executable('test_' + name, 'test_' + name + '.c', 'player.c', dependencies: [controls_dep, cmocka]))
endforeach
test('controls-mapping', executable('test_mapping', 'test_mapping.c', shim_mapping_source,
  include_directories: shim_includes, dependencies: [base_dep, cmocka]))
test('controls-models', executable('test_models', 'test_models.c', dependencies: [overlay_parts_dep, cmocka]), timeout: 120)
test('controls-uinput', executable('test_uinput', 'test_uinput.c', dependencies: [overlay_parts_dep, cmocka],
  link_args: ['-Wl,--wrap=open64', '-Wl,--wrap=ioctl']))
test('controls-horizon', executable('test_horizon', 'test_horizon.c', '../../../layer/camera/horizon.c', dependencies: [controls_dep, cmocka]))
