shared_library('small_gpu', 'small_gpu.c', include_directories: [includes, '..'], dependencies: threads)
configure_file(input: 'small_gpu.json.in', output: 'small_gpu.json', copy: true)
