# What the Level Zero and Vulkan backends know of SPIR-V.
spirv_found = cc.has_header('spirv/unified1/spirv.h')
if not spirv_found
  subdir_done()
endif
spirv_plugin_source = files('plugin.c')
sources += files('ieee.c', 'kernel.c', 'measure.c', 'module.c', 'shader.c', 'tools.c', 'wrap.c')
location = configuration_data()
location.set_quoted('YK_SPIRV_PLUGIN', 'libyoke-spirv-@0@.so'.format(meson.project_version()))
location.set_quoted('YK_LIBDIR', get_option('libdir'))
configure_file(output: 'location.h', configuration: location)
