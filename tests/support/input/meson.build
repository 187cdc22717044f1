listener_sources = files('listener.c', 'swapchain.c')
sdl2 = dependency('sdl2')
executable('listener-sdl2', listener_sources, include_directories: includes, dependencies: [dependency('vulkan'), sdl2])

# SDL's own archive, and the shared libraries that it needs.
sdl2_needs = []
foreach flag : run_command('pkg-config', '--static', '--libs-only-l', 'sdl2', check: true).stdout().split()
  sdl2_needs += flag == '-lSDL2' ? [] : flag
endforeach
executable('listener-static', listener_sources, include_directories: includes, link_args: ['-l:libSDL2.a', sdl2_needs],
  dependencies: dependency('vulkan'))

executable('old-sdl', 'old_sdl.c', dependencies: libdl)

# Debian 12 has only SDL 3's headers, in .deps, so the library is left for the tests to preload.
if cc.has_header('SDL3/SDL.h', include_directories: includes)
  executable('listener-sdl3', listener_sources, include_directories: includes, c_args: '-DWITH_SDL3',
    link_args: ['-Wl,--unresolved-symbols=ignore-all', '-Wl,--export-dynamic'], dependencies: dependency('vulkan'),
    override_options: 'b_lundef=false', pie: true)
endif
