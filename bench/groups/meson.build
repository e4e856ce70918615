if not have_cuda or not nvcc.found()
  subdir_done()
endif

# The static CUDA runtime opens the driver itself, so the program also starts where there is none.
toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
cuda_runtime = cc.find_library('cudart_static', dirs: toolkit / 'lib64', required: false)
if not cuda_runtime.found()
  subdir_done()
endif

# Machine code for an H100, and PTX for other GPUs.
groups_baseline = custom_target('groups-baseline', input: 'baseline.cu', output: 'baseline.o',
                                depend_files: files('baseline.h', 'cases.def', 'kernels.cl'),
                                command: [nvcc, '-O3', '-c', '-Xcompiler=-fPIC',
                                          '-gencode=arch=compute_90,code=sm_90',
                                          '-gencode=arch=compute_75,code=compute_75',
                                          '-I' + meson.project_source_root() / 'include', '@INPUT@',
                                          '-o', '@OUTPUT@'])

benchmark('groups',
          executable('groups', 'groups.c', groups_baseline, embed.process('kernels.cl'),
                     c_args: strict, link_args: '-lstdc++',
                     dependencies: [bench_dep, cuda_runtime, threads,
                                    cc.find_library('dl', required: false),
                                    cc.find_library('rt', required: false)]),
          timeout: 600)
