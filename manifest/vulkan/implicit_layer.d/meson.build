configure_file(input: '../layer.json.in', output: vulkan_manifest_name,
  configuration: manifest_values + {'library': '../../../layer/vulkan/libunflat.so'})
