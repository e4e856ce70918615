lattice_sources = ['lattice.c', embed.process('lattice.cl')]
lattice = executable('lattice', lattice_sources, c_args: strict, dependencies: [example_dep, yoke_dep])
if yoke_mpi_dep.found()
  lattice_job = executable('lattice_job', lattice_sources, c_args: strict + ['-DWITH_MPI'],
                           dependencies: [example_dep, yoke_mpi_dep])
endif
