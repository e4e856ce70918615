heat_mpi_sources = files('heat_mpi.c', 'slab.c')
if yoke_mpi_dep.found()
  heat_mpi = executable('heat_mpi', heat_mpi_sources, c_args: strict,
                        dependencies: [heat_dep, yoke_mpi_dep])
endif
