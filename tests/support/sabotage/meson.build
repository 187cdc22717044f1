# The layer's own objects, with two of its calls diverted. This folder of the build tree is a data folder.
linked = []
foreach dependency : layer_deps
  linked += dependency.partial_dependency(includes: true, compile_args: true, links: true, link_args: true)
endforeach
shared_library('unflat-sabotaged', 'sabotage.c', vk_tables[0], objects: layer_lib.extract_all_objects(recursive: false),
  include_directories: include_directories('../../../layer/vulkan'), dependencies: linked,
  link_args: ['-Wl,-Bsymbolic', '-Wl,--wrap=stereo_fill_block', '-Wl,--wrap=frame_images_fill'])
subdir('vulkan/implicit_layer.d')
