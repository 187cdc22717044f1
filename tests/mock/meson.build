mock_sources = files('calls.c', 'frame.c', 'input.c', 'instance.c', 'layers.c', 'profiles.c', 'report.c', 'script.c',
  'session.c', 'space.c', 'swapchain.c', 'vulkan.c')
# It keeps its state when the loader unloads it, and exports only the negotiation function.
mock_runtime = shared_module('mock-runtime', mock_sources, include_directories: includes,
  dependencies: [threads, libm, stb_write_dep], link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'])
configure_file(input: 'runtime.json.in', output: 'mock_runtime.json', configuration: {'library': 'libmock-runtime.so'})
