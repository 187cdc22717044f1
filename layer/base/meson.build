# An installed copy has one shape whatever --libdir says, so that its parts find each other (paths.c) wherever it is.
bits = cc.sizeof('void *') * 8
library_dir = bits == 32 ? 'lib/unflat/32' : 'lib/unflat'
if host_machine.cpu_family() == 'x86'
  # Wine and old games call with a stack that is aligned to four bytes only.
  add_project_arguments('-msse2', '-mfpmath=sse', '-mstackrealign', language: 'c')
endif

base_deps = [threads, libm, libdl, dependency('inih', static: true)]
base_sources = files('arena.c', 'clock.c', 'config_edit.c', 'config_text.c', 'files.c', 'image_pattern.c',
  'log.c', 'log_file.c', 'map.c',
  'option_parse.c', 'option_table.c', 'options.c', 'overrides.c', 'parts.c', 'paths.c', 'process.c', 'rules.c', 'settings.c', 'text.c')
build_id = vcs_tag(input: 'build_id.c.in', output: 'build_id.c', fallback: 'source',
  command: [find_program('git', required: false).found() ? 'git' : 'false', 'rev-parse', '--short=8', 'HEAD'])
base_lib = static_library('base', base_sources, build_id, include_directories: includes, dependencies: base_deps)

# The log's and the watcher's threads outlive the loader's dlclose(), so the code must stay mapped. Symbols from static
# libraries stay hidden from a game that has its own copy of them. Every binary holds its build's id.
base_dep = declare_dependency(link_with: base_lib, include_directories: includes, dependencies: base_deps,
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL', '-Wl,--undefined=build_id'])

json_dep = dependency('json-c', static: true)
