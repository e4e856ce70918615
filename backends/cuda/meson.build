cuda_includes = ['-isystem', '/usr/local/cuda/include']
if cc.has_header('nvrtc.h', args: cuda_includes, required: get_option('cuda'))
  add_project_arguments(cuda_includes, language: 'c')
  subdir('compiler')
endif
