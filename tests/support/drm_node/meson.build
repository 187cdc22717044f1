shared_library('drm_node', 'drm_node.c', include_directories: [includes, '..'])
configure_file(input: 'drm_node.json.in', output: 'drm_node.json', copy: true)
