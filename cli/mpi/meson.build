# The commands that need MPI. A folder adds its files to `mpi_cli_sources`; main.c has the table.
mpi_cli_sources = files('main.c')
subdir('bench')
subdir('audit')

# The MPI library's objects are linked in, so that the command has one Yoke: the internal one.
yoke_mpi_command = executable('yoke-mpi', mpi_cli_sources, c_args: strict,
                              link_with: [cli_frame, bench_engine],
                              objects: libyoke_mpi.extract_all_objects(recursive: false),
                              include_directories: yoke_mpi_includes,
                              dependencies: [internal_dep, mpi.as_system()], install: true)
install_man('yoke-mpi.1')
