mock_sources = files('calls.c', 'compositor.c', 'frame.c', 'input.c', 'instance.c', 'layers.c', 'profiles.c', 'report.c',
  'script.c', 'session.c', 'space.c', 'swapchain.c', 'vulkan.c')
# It has the name of SteamVR's runtime, beside which unflat looks for OpenVR. It keeps its state when it is unloaded.
mock_runtime = shared_library('vrclient', mock_sources, name_prefix: '', include_directories: includes,
  dependencies: [threads, libm, json_dep, stb_write_dep], link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'])
shared_library('openvr_api', 'openvr.c', 'openvr_layout.c', include_directories: includes, link_with: mock_runtime)
configure_file(input: 'runtime.json.in', output: 'mock_runtime.json', configuration: {'library': 'vrclient.so'})
subdir('apps')
