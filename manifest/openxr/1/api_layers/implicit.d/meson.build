configure_file(input: '../../../layer.json.in', output: 'unflat.json',
  configuration: manifest_values + {'library': '../../../../../layer/vulkan/libunflat.so'})
