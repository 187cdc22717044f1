shared_module('mod', 'mod.c', include_directories: port_includes, dependencies: libdl)
test('hooks-rules', executable('test_rules', 'test_rules.c', dependencies: [base_dep, cmocka]))
foreach name : ['aim', 'gestures']
  test('hooks-' + name, executable('test_' + name, 'test_' + name + '.c', '../controls/player.c',
    dependencies: [controls_dep, cmocka]))
endforeach
if not is_variable('hooks_lib')
  subdir_done()
endif
test('hooks-script', executable('test_script', 'test_script.c', 'host.c', hooks_script_sources,
  include_directories: port_includes, dependencies: [hooks_deps, cmocka]))

# Built as games are shipped: optimised, and stripped of all but the exported symbols.
shipped = ['optimization=2', 'b_sanitize=none', 'b_coverage=false']
hooked_plugin = shared_module('plugin', 'plugin.c', override_options: shipped, link_args: '-Wl,--build-id=0xc0ffee01')
hooked_game = static_library('hooked', 'game.c', override_options: shipped, pic: false, c_args: '-fPIE')
foreach pie : [true, false]
  test(pie ? 'hooks-game' : 'hooks-game-fixed-address',
    executable('test_hooks_@0@'.format(pie), 'test_hooks.c', 'host.c', link_with: hooks_lib,
      objects: hooked_game.extract_objects('game.c'),
      dependencies: [base_dep, cmocka], export_dynamic: true, pie: pie,
      link_args: ['-s', '-Wl,--build-id=0xfeedbeef'] + (pie ? [] : ['-no-pie'])),
    args: hooked_plugin)
endforeach
benchmark('hooks', executable('bench', 'bench.c', 'host.c', dependencies: [base_dep, cmocka]), args: hooks_lib)
