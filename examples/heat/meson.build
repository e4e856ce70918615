heat_problem = static_library('heat-problem', 'problem.c', embed.process('heat.cl'),
                              c_args: strict, dependencies: example_dep)
heat_dep = declare_dependency(link_with: heat_problem, dependencies: example_dep,
                              include_directories: include_directories('.'))
heat = executable('heat', 'heat.c', c_args: strict, dependencies: [heat_dep, yoke_dep])
if yoke_mpi_dep.found()
  heat_job = executable('heat_job', 'heat.c', c_args: strict + ['-DWITH_MPI'],
                        dependencies: [heat_dep, yoke_mpi_dep])
endif
