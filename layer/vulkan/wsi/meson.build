output_sources = files('copier.c', 'depth.c', 'eye_size.c', 'in_flight_frame.c', 'labels.c', 'mirror.c', 'output.c',
  'frame_images.c', 'present.c', 'probe.c', 'programs.c', 'hidden_area_fill.c', 'role.c', 'session.c',
  'surface.c', 'swapchain.c', 'window.c', 'window_check.c', 'window_warp.c')

depth_headers = []
foreach name, defines : {
  'depth_copy': [],
  'depth_copy_multisampled': ['-DMULTISAMPLED'],
  'depth_grid': ['-DGRID'],
  'depth_grid_multisampled': ['-DGRID', '-DMULTISAMPLED'],
}
  depth_headers += custom_target(name, input: 'depth.comp', output: name + '.h',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', defines, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'])
endforeach

copier_headers = []
foreach name, defines : {'copier_colour': [], 'copier_hud': ['-DHUD'], 'copier_without_hud': ['-DWITHOUT_HUD']}
  copier_headers += custom_target(name, input: 'copier.comp', output: name + '.h', depfile: name + '.d',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', defines, '--vn', name, '--depfile', '@DEPFILE@',
      '-o', '@OUTPUT@', '@INPUT@'])
endforeach

fill_header = custom_target(input: 'hidden_area_fill.frag', output: 'hidden_area_fill_fragment.h',
  command: [glslang, '--quiet', '--target-env', 'vulkan1.1', '--vn', 'hidden_area_fill_fragment', '-o', '@OUTPUT@', '@INPUT@'])

output_deps = [ipc_dep, gpu_dep, declare_dependency(sources: [copier_headers, depth_headers, fill_header])]
