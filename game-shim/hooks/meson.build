install_headers('unflat.h')
port_includes = include_directories('.')

processor = host_machine.cpu_family()
if processor not in ['x86_64', 'aarch64']
  subdir_done()
endif

hooks_libraries = []
if processor == 'x86_64'
  # Whatever the builder's flags say: see detour.h.
  hooks_libraries += [dependency('capstone', static: true, include_type: 'system'), declare_dependency(compile_args: '-mno-avx')]
endif

hooks_deps = [base_dep, hooks_libraries]

hooks_script_sources = files('script.c', 'types.c')
hooks_sources = hooks_script_sources + files('detour.c', 'hook.c', 'intercept.c', 'module.c', 'windows.c', processor + '.c')
# Apart from the shim, so that only a game with hooks loads a disassembler. Unoptimised, a handler may call memset.
hooks_lib = shared_library('unflat-hooks', 'entry.c', hooks_sources,
  dependencies: hooks_deps, override_options: 'optimization=2', link_args: '-static-libgcc',
  install: true, install_dir: library_dir)
