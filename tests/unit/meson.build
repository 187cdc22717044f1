cmocka = dependency('cmocka')
foreach part : ['base', 'spirv', 'stereo', 'pacing', 'controls', 'hooks', 'link', 'present']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
