compiler_sources += files('arithmetic.c', 'barriers.c', 'blocks.c', 'calls.c', 'constants.c', 'dialects.c',
                          'memory.c', 'printer.c', 'values.c')
foreach name : ['common.inc', 'gpu.hpp', 'gpu_math.hpp', 'opencl.cl', 'opencl_math.cl']
  compiler_sources += embed.process('preludes' / name)
endforeach
