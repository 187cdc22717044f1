cmocka = dependency('cmocka')
sanitize_args = meson.is_cross_build() or get_option('b_sanitize') != 'none' ? [] : [
  '-fsanitize=address,undefined,float-cast-overflow', '-fno-sanitize-recover=all']
foreach part : ['base', 'spirv', 'camera', 'classify', 'pacing', 'ladder', 'check', 'controls', 'hooks', 'ipc', 'compositor', 'fuzz']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
