classify_sources = files('classify.c', 'counts.c', 'describe.c', 'frame_graph.c', 'frame_trace.c', 'framing.c', 'guess.c', 'image_kind.c',
  'key_table.c', 'memory_plan.c', 'model.c', 'widening.c', 'pass_context.c', 'placement.c',
  'recorded.c', 'replay.c', 'ruling.c', 'saved.c', 'solve.c', 'unread_world.c', 'unscaled_scene.c', 'vote.c')
classify_lib = static_library('classify', classify_sources, dependencies: [base_dep, camera_dep, trace_dep])
classify_dep = declare_dependency(link_with: classify_lib, dependencies: [base_dep, camera_dep, trace_dep])
