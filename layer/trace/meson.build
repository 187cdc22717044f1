trace_sources = files('capture.c', 'facts.c', 'fields.c', 'saved_shader.c')
trace_lib = static_library('trace', trace_sources, include_directories: includes)
trace_dep = declare_dependency(link_with: trace_lib, include_directories: includes)
