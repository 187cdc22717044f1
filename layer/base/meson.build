base_lib = static_library('base', 'map.c', include_directories: includes, dependencies: [threads, libm])
base_dep = declare_dependency(link_with: base_lib, include_directories: includes, dependencies: [threads, libm])
