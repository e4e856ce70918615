if not have_cuda or not nvcc.found()
  subdir_done()
endif

# The static CUDA runtime opens the driver itself, so the program also starts where there is none.
toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
cuda_runtime = cc.find_library('cudart_static', dirs: toolkit / 'lib64', required: false)
if not cuda_runtime.found()
  subdir_done()
endif

# Machine code for an H100, and PTX for later GPUs.
groups_baseline = custom_target('groups-baseline', input: 'baseline.cu', output: 'baseline.o',
                                depend_files: files('applications.cl', 'baseline.h', 'cases.def',
                                                    'kernels.cl'),
                                command: [nvcc, '-O3', '-std=c++17', '-c', '-Xcompiler=-fPIC',
                                          '-arch=sm_90',
                                          '-I' + meson.project_source_root() / 'include', '@INPUT@',
                                          '-o', '@OUTPUT@'])

benchmark('groups',
          executable('groups', 'groups.c', 'session.c', 'sweep.c', groups_baseline,
                     embed.process('applications.cl', 'digest.cl', 'kernels.cl'),
                     c_args: strict, link_args: '-lstdc++',
                     dependencies: [internal_dep, cuda_runtime,
                                    cc.find_library('rt', required: false)]),
          timeout: 600)
