# This folder of the build tree is a data folder of its own, which `unflat run` puts into XDG_DATA_DIRS. Libraries are
# named relative to their manifests, so that a prefix can be moved.
manifest_values = {'bits': bits, 'version': meson.project_version()}
vulkan_manifest_name = 'unflat_@0@.json'.format(bits)
subdir('vulkan/implicit_layer.d')
run_command('ln', '-sfn', meson.current_source_dir() / 'profiles', meson.current_build_dir() / 'profiles', check: true)

configure_file(input: 'vulkan/layer.json.in', output: vulkan_manifest_name, install_dir: 'share/vulkan/implicit_layer.d',
  configuration: manifest_values + {'library': '../../../' + library_dir / 'libunflat.so'})

# An OpenXR manifest cannot name an architecture. The loader passes over those that it cannot load, if it can load one.
openxr_manifest_name = bits == 64 ? 'unflat.json' : 'unflat_timing_32.json'
openxr_layers = {openxr_manifest_name:
  {'name': 'timing', 'built': 'layer/vulkan/libunflat.so', 'installed': library_dir / 'libunflat.so'}}
if has_bystander
  openxr_layers += {'unflat_bystander.json': {'name': 'bystander', 'built': 'layer/openxr/libunflat-bystander.so',
    'installed': library_dir / '32/libunflat-bystander.so'}}
endif
subdir('openxr/1/api_layers/implicit.d')
foreach name, layer : openxr_layers
  configure_file(input: 'openxr/layer.json.in', output: name, install_dir: 'share/openxr/1/api_layers/implicit.d',
    configuration: manifest_values + {'name': layer['name'], 'library': '../../../../..' / layer['installed']})
endforeach
install_subdir('profiles', install_dir: 'share/unflat')
