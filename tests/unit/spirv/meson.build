validator = declare_dependency(dependencies: [cc.find_library('SPIRV-Tools'), cc.find_library('stdc++')])
spirv_support = static_library('support', 'support.c', dependencies: [spirv_dep, validator])
spirv_check = executable('spirv-check', 'check.c', link_with: spirv_support,
  dependencies: [spirv_dep, base_dep, validator])
