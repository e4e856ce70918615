if yoke_mpi_dep.found()
  sph = executable('sph', 'checkpoint.c', 'main.c', 'output.c', 'simulation.c', 'sod.c',
                   c_args: [strict, '-DSPH_KERNELS="@0@"'.format(meson.current_source_dir() / 'sph.cl')],
                   dependencies: [example_dep, xxhash, yoke_mpi_dep])
endif
