camera_sources = files('assumed.c', 'camera.c', 'eyes.c', 'hold.c', 'horizon.c', 'light_lists.c', 'marks.c', 'motion.c',
  'hidden_area_mesh.c', 'scale.c', 'shadow.c', 'shadow_pages.c', 'stereo.c')
camera_lib = static_library('camera', camera_sources, include_directories: includes, dependencies: libm)
camera_dep = declare_dependency(link_with: camera_lib, include_directories: includes, dependencies: libm)
