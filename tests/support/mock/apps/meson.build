client_deps = [base_dep, dependency('vulkan'), dependency('openxr')]
client_dep = declare_dependency(link_with: static_library('xr-client', 'client.c', dependencies: client_deps),
  dependencies: client_deps)
executable('rule-breaker', 'rule_breaker.c', dependencies: client_dep)
executable('native-app', 'native_app.c', dependencies: client_dep)
executable('native-app-virtual', 'native_app.c', 'virtual_clock.c', c_args: '-DVIRTUAL_CLOCK', export_dynamic: true,
  dependencies: client_dep)

# It has the helper's name, by which the options, the log and the API layer know it.
executable('unflat-present', 'session_model.c', 'virtual_clock.c', export_dynamic: true,
  objects: present_exe.extract_objects('depth.c', 'depth_pass.c', 'layers.c', 'loop.c', 'refresh_rate.c', 'runtime/runtime.c', 'swapchain.c'),
  dependencies: [client_dep, handover_dep, ipc_dep, synthesis_dep])
