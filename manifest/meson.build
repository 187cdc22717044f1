# This folder of the build tree is a data folder of its own, which `unflat run` puts into XDG_DATA_DIRS. Libraries are
# named relative to their manifests, so that a prefix can be moved.
bits = cc.sizeof('void *') * 8
manifest_values = {'bits': bits, 'version': meson.project_version()}
vulkan_manifest_name = 'unflat_@0@.json'.format(bits)
subdir('vulkan/implicit_layer.d')
run_command('ln', '-sfn', meson.current_source_dir() / 'profiles', meson.current_build_dir() / 'profiles', check: true)
