mpi_bench_team = files('collectives.c', 'devices.c', 'links.c', 'team.c', 'timing.c', 'words.c')
mpi_bench_report = files('causes.c', 'judge.c', 'print.c')
mpi_cli_sources += files('command.c') + mpi_bench_team + mpi_bench_report
