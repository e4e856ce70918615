compiler_sources += files('check.c', 'check_accesses.c', 'check_barriers.c', 'check_report.c',
                          'parameters.c')
