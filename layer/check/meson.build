check_lib = static_library('check', 'certainty.c', 'judge.c', 'report.c', dependencies: base_dep)
check_dep = declare_dependency(link_with: check_lib, dependencies: base_dep)
