spirv_plugin = []
spirv_plugin_missing = true
vulkan_wanted = get_option('vulkan').require(spirv_found,
                                             error_message: 'the SPIR-V headers are missing')
if not cc.has_header_symbol('vulkan/vulkan_core.h', 'VK_API_VERSION_1_3', required: vulkan_wanted)
  subdir_done()
endif
backends += 'vulkan'
sources += files('abilities.c', 'backend.c', 'compiler.c', 'context.c', 'device.c', 'driver.c', 'features.c',
                 'launch.c', 'mark.c', 'memory.c', 'pipeline.c', 'portable.c', 'print.c',
                 'report.c', 'stream.c', 'transfer.c')

# Debian 12's shared shaderc lacks symbols, so the static one comes first.
shaderc = dependency('shaderc_combined', 'shaderc', required: false)
spirv_tools = dependency('SPIRV-Tools', required: false)
if shaderc.found() and spirv_tools.found()
  spirv_plugin_missing = false
  spirv_plugin = shared_library(
    'yoke-spirv-' + meson.project_version(), spirv_plugin_source,
    c_args: [strict, '-DYK_SHADERC_VERSION="shaderc @0@"'.format(shaderc.version())],
    dependencies: [shaderc, dependency('spirv', required: false), spirv_tools, math,
                   cc.find_library('stdc++')],
    link_args: '-Wl,--exclude-libs,ALL', include_directories: includes,
    gnu_symbol_visibility: 'hidden', install: true)
endif
