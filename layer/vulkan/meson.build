vk_tables = custom_target(input: 'generate_tables.py', output: ['vk_tables.h', 'vk_tables.c', 'vk_state.c'],
  command: [python, '@INPUT@', vk_xml, '@OUTPUT@'])

output_sources = []
output_deps = []
if fs.exists('output/meson.build')
  subdir('output')
endif

vulkan_lib = static_library('vulkan-layer', vk_tables[0], vk_tables[1], 'arena.c', 'capabilities.c', 'copy.c', 'entry.c',
  'instance.c', 'queue.c', 'registry.c', output_sources, dependencies: [base_dep, output_deps])
