spirv_sources = files(
  'edit_builtins.c', 'edit_fragment.c', 'edit_guard.c', 'edit_image.c', 'edit_lights.c', 'edit_position.c',
  'edit_rays.c', 'edit_screen.c', 'edit_sites.c', 'edit_types.c', 'edit_uniform.c', 'emit.c', 'evaluate.c', 'facts.c',
  'find_fetches.c', 'find_lights.c', 'find_marches.c', 'find_mutes.c', 'find_points.c', 'find_projections.c',
  'find_steps.c', 'find_tiles.c', 'find_unprojections.c', 'find_velocities.c', 'finder.c', 'form.c', 'graph.c',
  'position.c', 'reader.c', 'rewrite.c', 'screen.c', 'shader.c', 'walk.c', 'walk_compute.c', 'walk_memory.c')
spirv_lib = static_library('spirv', spirv_sources, include_directories: includes, dependencies: libm)
spirv_dep = declare_dependency(link_with: spirv_lib, include_directories: includes, dependencies: libm)
