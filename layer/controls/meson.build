controls_lib = static_library('controls', 'bindings.c', 'controls.c', 'geometry.c', 'hands.c', 'panel.c',
  'panel_pages.c', 'panel_values.c', 'pointer.c', 'stage.c', 'values.c', 'view_button.c', dependencies: base_dep)
controls_dep = declare_dependency(link_with: controls_lib, dependencies: base_dep)
