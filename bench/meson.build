bench_dep = declare_dependency(dependencies: [yoke_dep, math], include_directories: includes)
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
foreach folder : ['algorithms', 'checked', 'clpeak', 'cpu', 'driver', 'groups', 'language', 'mpi',
                  'python', 'remote', 'scheduler', 'vulkan']
  subdir(folder)
endforeach
