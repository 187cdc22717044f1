install_headers('unflat.h')
port_includes = include_directories('.')

processor = host_machine.cpu_family()
if processor not in ['x86_64', 'aarch64']
  subdir_done()
endif

# Debian keeps libffi's position-independent code in an archive of its own.
libffi = cc.find_library('ffi_pic', static: true, required: false)
hooks_libraries = [libffi.found() ? libffi : dependency('libffi', static: true)]
if processor == 'x86_64'
  hooks_libraries += dependency('capstone', static: true, include_type: 'system')
endif
hooks_deps = [base_dep, hooks_libraries]

hooks_script_sources = files('script.c', 'types.c')
hooks_sources = hooks_script_sources + files('detour.c', 'hook.c', 'module.c', 'windows.c', processor + '.c')
# Apart from the shim, so that only a game with hooks loads a disassembler.
hooks_lib = shared_library('unflat-hooks', 'entry.c', hooks_sources,
  dependencies: hooks_deps, link_args: '-static-libgcc', install: true, install_dir: library_dir)
