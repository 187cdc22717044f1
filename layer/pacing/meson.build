pacing_lib = static_library('pacing', 'frame_timing.c', 'grid.c', 'pacer.c', 'rate.c', 'recent.c', 'resolution.c',
  'statistics.c',
  dependencies: base_dep)
pacing_dep = declare_dependency(link_with: pacing_lib, dependencies: base_dep)

# What joins those to the clock, the log and OpenVR. The helper and the API layer both use it.
handover_lib = static_library('handover', 'live/handover.c', 'live/openvr.c', dependencies: pacing_dep)
handover_dep = declare_dependency(link_with: handover_lib, dependencies: pacing_dep)
