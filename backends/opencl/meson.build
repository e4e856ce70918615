if cc.has_header('CL/cl.h', required: get_option('opencl'))
  backends += 'opencl'
  sources += files('backend.c', 'compiler.c', 'describe.c', 'driver.c', 'kernel.c', 'log.c',
                   'memory.c', 'platforms.c', 'signature.c', 'stream.c', 'transfer.c')
  sources += embed.process('measure.cl')
endif
