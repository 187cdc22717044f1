# Compiled into libunflat.so itself: from an archive, its one exported function would be hidden.
openxr_layer_dep = declare_dependency(sources: files('entry.c', 'frames.c', 'releases.c'), dependencies: handover_dep)

has_bystander = host_machine.cpu_family() == 'x86_64'
if has_bystander
  shared_module('unflat-bystander', 'bystander.c', include_directories: includes,
    c_args: ['-m32', '-ffreestanding', '-fno-stack-protector', '-fno-sanitize=all'],
    link_args: ['-m32', '-nostdlib', '-fno-sanitize=all'], override_options: 'b_coverage=false',
    install: true, install_dir: library_dir / '32')
endif
