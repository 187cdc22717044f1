spirv_sources = files(
  'rewrite/edit_builtins.c', 'rewrite/edit_effects.c', 'rewrite/edit_fragment.c', 'rewrite/edit_grids.c', 'rewrite/edit_guard.c', 'rewrite/edit_image.c', 'rewrite/edit_lights.c', 'rewrite/edit_position.c',
  'rewrite/edit_rays.c', 'rewrite/edit_report.c', 'rewrite/edit_screen_space.c', 'rewrite/edit_sites.c', 'rewrite/edit_turns.c', 'rewrite/edit_types.c', 'rewrite/edit_uniform.c', 'ir/emit.c', 'analysis/corrections.c', 'analysis/describe.c', 'analysis/replacement.c', 'analysis/elements.c', 'analysis/evaluate.c', 'analysis/facts.c',
  'analysis/find_fetches.c', 'analysis/find_grids.c', 'analysis/find_lights.c', 'analysis/find_marches.c', 'analysis/find_mutes.c', 'analysis/find_points.c', 'analysis/find_projections.c',
  'analysis/find_steps.c', 'analysis/find_tiles.c', 'analysis/find_unprojections.c', 'analysis/find_velocities.c', 'analysis/finder.c', 'ir/form.c', 'ir/graph.c',
  'analysis/position.c', 'ir/reader.c', 'rewrite/rewrite.c', 'analysis/screen_space.c', 'analysis/shader.c', 'analysis/steering.c', 'analysis/third_column.c', 'analysis/walk.c', 'analysis/walk_compute.c', 'analysis/walk_memory.c')
spirv_lib = static_library('spirv', spirv_sources, include_directories: includes, dependencies: libm)
spirv_dep = declare_dependency(link_with: spirv_lib, include_directories: includes, dependencies: libm)
