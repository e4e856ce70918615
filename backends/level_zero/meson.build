level_zero_wanted = get_option('level_zero').require(spirv_found,
                                                     error_message: 'the SPIR-V headers are missing')
if cc.has_header_symbol('level_zero/ze_api.h', 'zeDevicePciGetPropertiesExt',
                        required: level_zero_wanted)
  backends += 'level_zero'
  sources += files('backend.c', 'compiler.c', 'context.c', 'describe.c', 'device.c', 'driver.c',
                   'kernel.c', 'mark.c', 'ocloc.c', 'pages.c', 'stream.c')
  sources += embed.process('prelude.cl')
endif
