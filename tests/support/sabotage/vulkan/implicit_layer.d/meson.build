configure_file(input: meson.project_source_root() / 'manifest/vulkan/layer.json.in', output: vulkan_manifest_name,
  configuration: manifest_values + {'library': '../../libunflat-sabotaged.so'})
