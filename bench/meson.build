foreach name : ['collect', 'null_draw', 'allocation_counter', 'presents', 'relay', 'stopwatch', 'traffic']
  shared_library(name, name + '.c', 'bottom.c', include_directories: '../tests/support', dependencies: base_dep)
  configure_file(input: 'layer.json.in', output: name + '.json', configuration: {'name': name})
endforeach
executable('rebuild', 'rebuild.c', include_directories: includes, dependencies: dependency('vulkan'))
