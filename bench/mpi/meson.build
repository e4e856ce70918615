benchmark('plan', executable('plan', 'plan.c', c_args: strict, dependencies: internal_dep))

if yoke_mpi_dep.found() and mpirun.found()
  halo = executable('halo', 'halo.c', 'by_hand_host.c', is_variable('bare_dep') ? ['by_hand_cuda.c'] : [],
                    c_args: strict + ['-DHAVE_CUDA=@0@'.format(is_variable('bare_dep') ? 1 : 0)],
                    dependencies: [bench_dep, yoke_mpi_dep, is_variable('bare_dep') ? bare_dep : []])
  foreach selector : ['cuda:0', 'host']
    benchmark('halo-' + selector.split(':')[0], mpirun, args: ['-n', '2', halo, selector],
              env: mpirun_environment, timeout: 300)
  endforeach
endif
