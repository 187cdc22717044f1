shared_library('traffic', 'traffic.c', dependencies: base_dep)
configure_file(input: 'traffic.json.in', output: 'traffic.json', copy: true)
