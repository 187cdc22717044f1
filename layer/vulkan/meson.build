vk_tables = custom_target(input: 'generate_tables.py', output: ['vk_tables.h', 'vk_tables.c', 'vk_entry_points.c'],
  command: [python, '@INPUT@', vk_xml, '@OUTPUT@'], depend_files: 'carried_extensions.txt')

subdir('wsi')

layer_sources = files(
  'capabilities.c', 'core/copy.c', 'device.c', 'entry.c', 'core/game_hooks.c', 'queue/inspect.c', 'instance.c', 'queue/queue.c',
  'offer.c', 'cmd/device_generated.c',
  'core/inference.c', 'core/registry.c', 'core/game_cache.c', 'core/give_up.c', 'core/method.c', 'core/shim.c',
  'object/buffer.c', 'object/descriptor_buffer.c', 'object/descriptor.c', 'object/format.c', 'object/image.c',
  'object/image_memory.c', 'object/image_plan.c', 'object/layout.c', 'object/objects.c', 'object/pipeline.c',
  'object/pipeline_describe.c', 'object/render_pass.c', 'object/render_pass_upgrade.c', 'object/hidden_area_pipelines.c',
  'object/render_size.c', 'object/shader.c', 'object/shader_replacement.c', 'object/target.c', 'object/variant.c',
  'object/own_buffer.c', 'object/own_memory.c', 'object/memory_budget.c', 'object/memory_shortage.c',
  'object/query_pool.c', 'object/sampler.c', 'object/scratch.c',
  'object/hud_blend.c', 'object/turn_tables.c', 'object/variant_forecast.c', 'object/under_hud.c',
  'cmd/pixel_samplers.c', 'cmd/condition.c', 'cmd/image_move.c', 'cmd/journal.c', 'cmd/own_dispatch.c',
  'cmd/push_descriptors.c', 'cmd/query_copy.c',
  'cmd/barrier.c', 'cmd/bind.c', 'cmd/bindings.c', 'cmd/bound_images.c', 'cmd/clear.c', 'cmd/command_buffer.c', 'cmd/deferred.c',
  'cmd/dispatch.c', 'cmd/draw.c', 'cmd/event.c', 'cmd/guess.c', 'cmd/facts.c', 'cmd/question.c', 'cmd/hidden_area.c',
  'cmd/pass.c', 'cmd/query.c', 'cmd/ruled_draw.c', 'cmd/state.c', 'cmd/blit_emulation.c', 'cmd/transfer.c', 'cmd/upload.c',
  'cmd/viewport.c', 'cmd/weapon.c', 'cmd/rendering.c', 'cmd/secondary.c', 'cmd/kept_depth.c', 'cmd/untouched.c',
  'queue/capture.c', 'queue/capture_extras.c', 'queue/depth_frame.c',
  'queue/dynamic_resolution.c', 'queue/pass_through.c', 'queue/first_person.c', 'queue/frame.c', 'queue/gpu_timer.c',
  'queue/hidden_area.c', 'queue/solver.c', 'queue/prologue.c', 'queue/read.c', 'queue/submit.c')

hidden_area_headers = []
foreach name, defines : {'hidden_area_mask_vertex': [], 'hidden_area_fill_vertex': ['-DFILL']}
  hidden_area_headers += custom_target(name, input: 'object/hidden_area.vert', output: name + '.h',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', defines, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'])
endforeach

own_program_headers = []
foreach name : ['dispatch_depth', 'query_copy']
  own_program_headers += custom_target(input: 'cmd' / name + '.comp', output: name + '_compute.h',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '--vn', name + '_compute', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
foreach name, defines : {'under_hud_keep': [], 'under_hud_keep_multisampled': ['-DMULTISAMPLED']}
  own_program_headers += custom_target(name, input: 'object/under_hud.comp', output: name + '.h', depfile: name + '.d',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', defines, '--vn', name, '--depfile', '@DEPFILE@',
      '-o', '@OUTPUT@', '@INPUT@'])
endforeach

layer_deps = [base_dep, spirv_dep, classify_dep, pacing_dep, ladder_dep, controls_dep, openxr_layer_dep] + output_deps
layer_lib = shared_library('unflat', vk_tables, hidden_area_headers, own_program_headers, layer_sources, output_sources,
  dependencies: layer_deps, link_args: '-Wl,-Bsymbolic', install: true, install_dir: library_dir)
