standin_driver = shared_library('amdhip64', standin_engine, 'runtime.c', 'pages.c', 'work.c',
                                name_suffix: 'so.7',
                                c_args: standin_arguments, include_directories: includes,
                                dependencies: standin_dependencies,
                                link_args: '-Wl,-Bsymbolic')
standin_parts += {'hip': [
  standin_driver,
  shared_library('hiprtc', standin_compiler, name_suffix: 'so.7', link_with: standin_driver,
                 include_directories: includes, dependencies: standin_dependencies,
                 c_args: standin_arguments + [
                   '-DSTANDIN_HIP', '-DSTANDIN_DIALECT="-DSTANDIN_HIP"', '-DSTANDIN_PREFIX="hiprtc"',
                   '-DSTANDIN_REAL_COMPILERS="libhiprtc.so","libamdhip64.so"',
                 ]),
]}
