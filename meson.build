project('unflat', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_ndebug=if-release'])

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('python3')
glslang = find_program('glslangValidator')

add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DUNFLAT_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden', '-Wshadow', '-Wmissing-prototypes', '-Wno-missing-field-initializers', language: 'c')

# Set-up unpacks newer Vulkan, OpenXR and SPIR-V headers into .deps where the system's are too old.
includes = [include_directories('layer')]
vk_xml = '/usr/share/vulkan/registry/vk.xml'
if fs.is_dir('.deps/include')
  includes += include_directories('.deps/include', is_system: true)
  vk_xml = meson.project_source_root() / '.deps/share/vulkan/registry/vk.xml'
endif

libm = cc.find_library('m')
libdl = dependency('dl')
threads = dependency('threads')

# Each part sees only the parts above it.
subdir('layer/base')
subdir('layer/spirv')
subdir('layer/camera')
subdir('layer/trace')
subdir('layer/classify')
subdir('layer/pacing')
subdir('layer/ladder')
subdir('layer/check')
subdir('layer/controls')
subdir('shaders')
subdir('layer/ipc')
subdir('layer/gpu')
subdir('layer/compositor')
subdir('layer/openxr')
subdir('layer/vulkan')
subdir('game-shim')
subdir('cli')
subdir('manifest')
subdir('tests')
if is_variable('cmocka')
  subdir('bench')
endif
