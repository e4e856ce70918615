standin_driver = shared_library('cuda', standin_engine, 'driver.c', 'pages.c', 'work.c',
                                name_suffix: 'so.1',
                                c_args: standin_arguments, include_directories: includes,
                                dependencies: standin_dependencies,
                                link_args: '-Wl,-Bsymbolic')
standin_parts += {'cuda': [
  standin_driver,
  shared_library('nvrtc', standin_compiler, link_with: standin_driver,
                 include_directories: includes, dependencies: standin_dependencies,
                 c_args: standin_arguments + [
                   '-DSTANDIN_CUDA', '-DSTANDIN_DIALECT="-DSTANDIN_CUDA"', '-DSTANDIN_PREFIX="nvrtc"',
                   '-DSTANDIN_REAL_COMPILERS="@0@/lib64/libnvrtc.so","@0@/lib/libnvrtc.so",'.format(cuda_root)
                   + '"libnvrtc.so.13","libnvrtc.so.12","libnvrtc.so.11.2"',
                 ]),
]}
