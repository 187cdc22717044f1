ladder_lib = static_library('ladder', 'history.c', 'history_file.c', 'ladder.c', 'start.c', 'wording.c',
  dependencies: base_dep)
ladder_dep = declare_dependency(link_with: ladder_lib, dependencies: base_dep)
