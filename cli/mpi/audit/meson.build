mpi_cli_sources += files('audit.c', 'cures.c', 'faults.c', 'job.c', 'oddities.c', 'record.c', 'table.c')
