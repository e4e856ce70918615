add_languages('cpp', native: false)
algorithms_bench = files('measure.c')

openmp_for_sort = dependency('openmp', language: 'cpp', required: false)
if openmp_for_sort.found()
  benchmark('algorithms-host',
            executable('algorithms-host', algorithms_bench, 'host.c', 'parallel_sort.cpp',
                       c_args: strict, cpp_args: ['-O3', '-march=native'],
                       dependencies: [bench_dep, openmp_for_sort]),
            timeout: 600)
endif

if nvcc.found()
  # Only this file needs nvcc, so it is a library of its own with the CUDA runtime inside.
  cub = custom_target('cub', input: 'cub.cu', output: 'libcub-baseline.so', depend_files: 'peers.h',
                      command: [nvcc, '-O3', '-std=c++17', '-shared', '-Xcompiler', '-fPIC',
                                '-Xlinker', '-soname=libcub-baseline.so',
                                '-gencode=arch=compute_75,code=compute_75',
                                '-gencode=arch=compute_80,code=sm_80',
                                '-gencode=arch=compute_90,code=[sm_90,compute_90]',
                                '@INPUT@', '-o', '@OUTPUT@'])
  benchmark('algorithms-cuda',
            executable('algorithms-cuda', algorithms_bench, 'cuda.c', link_with: cub,
                       c_args: strict, dependencies: bench_dep),
            timeout: 600)
endif
