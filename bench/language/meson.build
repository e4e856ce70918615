if not have_cuda or not nvcc.found()
  subdir_done()
endif

in_cuda_c = custom_target('language-kernels', input: 'kernels.cu', output: 'kernels.fatbin',
                          command: [nvcc, '-O3', '-fatbin', '-arch=all-major', '@INPUT@', '-o',
                                    '@OUTPUT@'],
                          build_by_default: true)
benchmark('language-speed',
          executable('language-speed', 'speed.c', c_args: strict, dependencies: [bench_dep, bare_dep]),
          args: [in_cuda_c, meson.project_source_root()], timeout: 300)

nvrtc = cc.find_library('nvrtc', dirs: [cuda_root / 'lib64', cuda_root / 'lib'], required: false)
if nvrtc.found()
  benchmark('language-compile',
            executable('language-compile', 'compile.c', c_args: strict,
                       dependencies: [bench_dep, nvrtc]),
            timeout: 300)
endif
