# A folder adds its files to `sources`, and its name to `backends` if it is built.
backends = []
subdir('common')
foreach name : ['host', 'opencl', 'cuda', 'hip', 'level_zero', 'vulkan', 'sim', 'remote']
  subdir(name)
endforeach
subdir('sensors')

registry = ''
foreach name : backends
  registry += ' X(@0@)'.format(name)
endforeach
configure_file(output: 'built.h', configuration: {'YK_BACKENDS(X)': registry,
                                                  'YK_HAVE_SYSMAN': 'level_zero' in backends})
sources += files('registry.c')
