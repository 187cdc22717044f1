foreach name : ['presents', 'relay', 'stopwatch', 'traffic']
  shared_library(name, name + '.c', 'bottom.c', dependencies: base_dep)
  configure_file(input: 'layer.json.in', output: name + '.json', configuration: {'name': name})
endforeach
