shim_mapping_source = files('mapping.c')
shim_includes = include_directories('.')
shim_lib = shared_library('unflat-shim',
  'desk.c', 'entry.c', 'event.c', 'pad.c', 'pump.c', 'sdl.c', 'window.c', 'wine.c', shim_mapping_source,
  dependencies: base_dep, install: true, install_dir: library_dir)

# It is loaded into shells and Steam's wrappers, which have no sanitizer's runtime.
shared_library('unflat-preload', 'preload.c', c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all',
  dependencies: libdl, install: true, install_dir: library_dir)
