openmp = dependency('openmp', required: false)
native_flag = cc.first_supported_argument('-march=native', '-mcpu=native')
if openmp.found()
  baseline = static_library('openmp-loops', 'openmp.c', include_directories: includes,
                            c_args: [strict, '-O3', '-ffp-contract=fast', native_flag],
                            dependencies: openmp)
  benchmark('cpu', executable('cpu', 'cpu.c', embed.process('kernels.cl'), c_args: strict,
                              link_with: baseline, dependencies: [bench_dep, openmp]),
            timeout: 300)
endif

opencl_runtimes = dependency('OpenCL', required: false)
if opencl_runtimes.found()
  benchmark('cpu-runtimes',
            executable('runtimes', 'runtimes.c', embed.process('runtimes.cl'), c_args: strict,
                       dependencies: [bench_dep, opencl_runtimes]),
            depends: yoke_cc, timeout: 600)
endif
