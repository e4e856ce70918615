benchmark('plan', executable('plan', 'plan.c', c_args: strict, dependencies: internal_dep))
benchmark('job-planning', executable('job-planning', 'job_planning.c', c_args: strict,
                                     dependencies: bench_dep))

if yoke_mpi_dep.found() and mpirun.found()
  by_hand = declare_dependency(
    sources: ['by_hand_host.c', is_variable('bare_dep') ? ['by_hand_cuda.c'] : []],
    compile_args: '-DHAVE_CUDA=@0@'.format(is_variable('bare_dep') ? 1 : 0),
    dependencies: is_variable('bare_dep') ? bare_dep : [])
  halo = executable('halo', 'halo.c', c_args: strict, dependencies: [bench_dep, yoke_mpi_dep, by_hand])
  # Linked as yoke-mpi is.
  ping_pong = executable('ping_pong', 'ping_pong.c', mpi_bench_team, c_args: strict,
                         link_with: [bench_engine, cli_frame], include_directories: yoke_mpi_includes,
                         objects: libyoke_mpi.extract_all_objects(recursive: false),
                         dependencies: [internal_dep, mpi.as_system(), by_hand])
  foreach selector : ['cuda:0', 'host']
    foreach name, program : {'halo': halo, 'ping-pong': ping_pong}
      benchmark(name + '-' + selector.split(':')[0], mpirun, args: ['-n', '2', program, selector],
                env: mpirun_environment, timeout: 300)
    endforeach
  endforeach
  if is_variable('heat_dep')
    job_heat = executable('job-heat', 'job_heat.c', '../../examples/heat_mpi/slab.c', c_args: strict,
                          dependencies: [bench_dep, heat_dep, yoke_mpi_dep])
    foreach selector : ['cuda:0', 'host']
      benchmark('job-heat-' + selector.split(':')[0], mpirun, args: ['-n', '2', job_heat, selector],
                env: mpirun_environment, timeout: 300)
    endforeach
  endif
  benchmark('message-scaling', mpirun, env: mpirun_environment, timeout: 300,
            args: ['-n', '2', executable('message-scaling', 'scaling.c', c_args: strict,
                                         dependencies: [bench_dep, yoke_mpi_dep])])
endif
