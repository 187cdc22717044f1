panel_font = ''
foreach folder : ['truetype/dejavu', 'TTF', 'dejavu-sans-fonts', 'dejavu', 'truetype']
  if panel_font == '' and fs.exists('/usr/share/fonts' / folder / 'DejaVuSans.ttf')
    panel_font = '/usr/share/fonts' / folder / 'DejaVuSans.ttf'
  endif
endforeach
assert(panel_font != '', 'The settings panel needs the DejaVu Sans font under /usr/share/fonts.')

stb_read_lib = static_library('stb_read', 'stb_read.c', c_args: '-w')
model_sources = files('mesh.c', 'mesh_paint.c', 'model_file.c', 'obj.c')
# What needs neither OpenXR nor the link, so that unit tests can have it.
overlay_parts_lib = static_library('overlay_parts', model_sources, 'canvas.c', 'models.c',
  'panel_paint.c', 'saver.c', 'sprites.c', 'uinput.c',
  c_args: ['-DPANEL_FONT_PATH="@0@"'.format(panel_font), '-fno-math-errno'], dependencies: [controls_dep, json_dep])
overlay_parts_dep = declare_dependency(link_with: [overlay_parts_lib, stb_read_lib], dependencies: controls_dep)
overlay_dep = declare_dependency(sources: files('controllers.c', 'feed.c', 'overlay.c'),
  dependencies: [overlay_parts_dep, ladder_dep])
