benchmark('scheduler-simulated',
          executable('simulated', 'simulated.c', 'heft.c', '../../examples/cholesky/tasks.c',
                     embed.process('../../examples/cholesky/tiles.cl'),
                     c_args: strict, dependencies: bench_dep), timeout: 300)

benchmark('scheduler-nodes', executable('nodes', 'nodes.c', embed.process('nodes.cl'),
                                        c_args: strict, dependencies: bench_dep), timeout: 600)

starpu = dependency('starpu-1.4', 'starpu-1.3', required: false, include_type: 'system')
benchmark('scheduler-overhead',
          executable('overhead', 'overhead.c', c_args: [strict, starpu.found() ? '-DHAVE_STARPU' : []],
                     dependencies: [bench_dep, starpu]), timeout: 300)

benchmark('scheduler-scaling', executable('scaling', 'scaling.c', c_args: strict,
                                          dependencies: internal_dep),
          args: files('scaling.json'), timeout: 600)

benchmark('scheduler-overlap', executable('overlap', 'overlap.c', embed.process('overlap.cl'),
                                          c_args: strict, dependencies: bench_dep), timeout: 120)

benchmark('scheduler-hybrid', executable('hybrid', 'hybrid.c', embed.process('hybrid.cl'),
                                         c_args: strict, dependencies: bench_dep), timeout: 600)

benchmark('scheduler-capacity', executable('capacity', 'capacity.c', embed.process('capacity.cl'),
                                           c_args: strict, dependencies: bench_dep), timeout: 300)

if is_variable('sph')
  benchmark('scheduler-examples', find_program('examples.sh'),
            args: [yoke_command, heat, cholesky, sph], timeout: 600)
endif
