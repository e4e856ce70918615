# A folder adds its files to `sources`, and its name to `backends` if it is built.
backends = []
subdir('common')
foreach name : ['host', 'opencl', 'cuda', 'hip', 'level_zero', 'vulkan', 'sim']
  subdir(name)
endforeach

registry = ''
foreach name : backends
  registry += ' X(@0@)'.format(name)
endforeach
configure_file(output: 'built.h', configuration: {'YK_BACKENDS(X)': registry})
sources += files('registry.c')
