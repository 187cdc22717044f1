# Compiled into libunflat.so itself: from an archive, its one exported function would be hidden.
openxr_layer_dep = declare_dependency(sources: files('entry.c', 'frames.c', 'releases.c'), dependencies: handover_dep)
