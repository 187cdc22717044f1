base_deps = [threads, libm, libdl, dependency('inih', static: true)]
base_sources = files('clock.c', 'config_edit.c', 'config_text.c', 'files.c', 'log.c', 'log_file.c', 'map.c',
  'option_parse.c', 'option_table.c', 'options.c', 'paths.c', 'process.c', 'settings.c', 'text.c')
base_lib = static_library('base', base_sources, include_directories: includes, dependencies: base_deps)

# The log's and the watcher's threads outlive the loader's dlclose(), so the code must stay mapped. Symbols from static
# libraries stay hidden from a game that has its own copy of them.
base_dep = declare_dependency(link_with: base_lib, include_directories: includes, dependencies: base_deps,
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'])

# An installed copy has one shape whatever --libdir says, so that its parts find each other (paths.c) wherever it is.
bits = cc.sizeof('void *') * 8
library_dir = bits == 32 ? 'lib/unflat/32' : 'lib/unflat'
