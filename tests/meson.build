if not (dependency('cmocka', required: get_option('tests')).found() and dependency('xcb', required: get_option('tests')).found())
  subdir_done()
endif
subdir('unit')
subdir('support/game')
subdir('support/mock')
subdir('support/scripted_app')
subdir('support/small_gpu')
subdir('support/drm_node')
subdir('support/frame_player')
subdir('support/input')
subdir('support/sabotage')
if get_option('b_sanitize') != 'none'
  shared_library('sanitized', 'support/harness/sanitized.c')
endif

# What ./try does with no display. Unlike the integration tests, it meets this system's own loader and driver.
if not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  scratch = meson.current_build_dir() / 'try'
  test('try', find_program('sh'), is_parallel: false, env: {'HOME': scratch, 'XDG_CONFIG_HOME': '', 'XDG_CACHE_HOME': ''},
    args: ['-c', 'xvfb-run -a /usr/bin/python3 "$@" | grep /stereo.png', '-', files('../tools/take_picture.py'), scratch,
      unflat_command, 'vkcube', '--width', '256', '--height', '128'])
endif
