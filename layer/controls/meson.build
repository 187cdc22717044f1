controls_lib = static_library('controls', 'aim.c', 'aim_stick.c', 'bindings.c', 'cinema.c', 'controls.c', 'geometry.c', 'gestures.c',
  'hands.c', 'notice.c', 'panel.c', 'panel_pages.c', 'panel_values.c', 'pointer.c', 'scope.c', 'sight.c', 'stage.c', 'values.c', 'view_button.c',
  dependencies: base_dep)
controls_dep = declare_dependency(link_with: controls_lib, dependencies: base_dep)
