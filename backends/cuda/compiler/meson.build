sources += files('compiler.c', 'nvrtc.c')
add_project_arguments('-DYK_CUDA_ROOT="@0@"'.format(cuda_root), language: 'c')
