foreach name, layer : openxr_layers
  configure_file(input: '../../../layer.json.in', output: name,
    configuration: manifest_values + {'name': layer['name'], 'library': '../../../../..' / layer['built']})
endforeach
