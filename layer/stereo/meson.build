stereo_sources = files('camera.c', 'eyes.c', 'hold.c', 'horizon.c', 'lists.c', 'marks.c', 'motion.c',
  'outline.c', 'scale.c', 'stereo.c')
stereo_lib = static_library('stereo', stereo_sources, include_directories: includes, dependencies: libm)
stereo_dep = declare_dependency(link_with: stereo_lib, include_directories: includes, dependencies: libm)
