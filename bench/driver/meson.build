leapfrog = static_library('leapfrog', 'leapfrog.c', embed.process('steps.cl'), c_args: strict,
                          dependencies: bench_dep)
benchmark('leapfrog-host',
          executable('leapfrog-host', 'leapfrog_host.c', c_args: strict, link_with: leapfrog,
                     dependencies: bench_dep),
          timeout: 300)

if not have_cuda or not nvcc.found()
  subdir_done()
endif

# A cubin for each architecture, since the machine that builds may have no GPU.
bare_code = custom_target('bare-kernels', input: 'kernels.cu', output: 'kernels.fatbin',
                          command: [nvcc, '-O3', '-fatbin', '-arch=all-major', '@INPUT@', '-o',
                                    '@OUTPUT@'],
                          build_by_default: true)
bare_dep = declare_dependency(sources: files('bare.c'), include_directories: includes,
                              dependencies: cc.find_library('dl', required: false))

benchmark('driver',
          executable('driver', 'compare.c', embed.process('kernels.cl'), c_args: strict,
                     dependencies: [bench_dep, bare_dep]),
          args: bare_code, timeout: 300)
benchmark('driver-patches',
          executable('patches', 'patches.c', embed.process('patches.cl'), c_args: strict,
                     dependencies: [bench_dep, bare_dep]),
          args: bare_code, timeout: 300)
benchmark('driver-steps',
          executable('driver-steps', 'steps.c', c_args: strict, link_with: leapfrog,
                     dependencies: [bench_dep, bare_dep]),
          args: bare_code, timeout: 300)
benchmark('driver-start',
          executable('driver-start', 'start.c', c_args: strict, dependencies: bench_dep),
          args: [executable('first-yoke', 'first_yoke.c', embed.process('kernels.cl'),
                            c_args: strict, dependencies: bench_dep),
                 executable('first-bare', 'first_bare.c', c_args: strict, dependencies: bare_dep),
                 bare_code],
          timeout: 300)
