trace_sources = files('facts.c')
trace_lib = static_library('trace', trace_sources, include_directories: includes)
trace_dep = declare_dependency(link_with: trace_lib, include_directories: includes)
