vk_tables = custom_target(input: 'generate_tables.py', output: ['vk_tables.h', 'vk_tables.c', 'vk_hooks.c'],
  command: [python, '@INPUT@', vk_xml, '@OUTPUT@'])

subdir('output')

layer_sources = files(
  'arena.c', 'capabilities.c', 'copy.c', 'device.c', 'entry.c', 'game_hooks.c', 'inspect.c', 'instance.c', 'queue.c',
  'registry.c', 'verdicts.c',
  'object/buffer.c', 'object/described.c', 'object/descriptor.c', 'object/format.c', 'object/image.c',
  'object/image_memory.c', 'object/image_plan.c', 'object/layout.c', 'object/objects.c', 'object/pipeline.c',
  'object/pipeline_describe.c', 'object/render_pass.c', 'object/render_pass_upgrade.c', 'object/ring.c',
  'object/screen.c', 'object/shader.c', 'object/target.c', 'object/variant.c',
  'record/barrier.c', 'record/bind.c', 'record/bindings.c', 'record/clear.c', 'record/command.c', 'record/deferred.c',
  'record/dispatch.c', 'record/draw.c', 'record/event.c', 'record/guess.c', 'record/judge.c', 'record/mask.c',
  'record/pass.c', 'record/query.c', 'record/state.c', 'record/strips.c', 'record/transfer.c', 'record/upload.c',
  'record/viewport.c', 'record/weapon.c',
  'submit/adaptation.c', 'submit/aside.c', 'submit/first_person.c', 'submit/frame.c', 'submit/gpu_timer.c',
  'submit/hidden_area.c', 'submit/other_views.c', 'submit/own_buffer.c', 'submit/prologue.c', 'submit/read.c', 'submit/submit.c')

ring_headers = []
foreach name, defines : {'ring_mask_vertex': [], 'ring_fill_vertex': ['-DFILL']}
  ring_headers += custom_target(name, input: 'object/ring.vert', output: name + '.h',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', defines, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'])
endforeach

layer_lib = shared_library('unflat', vk_tables, ring_headers, layer_sources, output_sources,
  dependencies: [base_dep, spirv_dep, stereo_dep, pacing_dep, controls_dep, output_deps, openxr_layer_dep],
  link_args: '-Wl,-Bsymbolic', install: true, install_dir: library_dir)
