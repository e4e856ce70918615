clblast = dependency('clblast', required: false)
if not clblast.found() or not yoke_opencl_dep.found()
  message('The CLBlast example is left out: it needs libclblast-dev and OpenCL\'s headers.')
  subdir_done()
endif
clblast_example = executable('power_iteration', 'power_iteration.c', c_args: strict,
                             dependencies: [clblast, dependency('OpenCL'), yoke_opencl_dep, math])
