compiler_sources += files('check.c', 'check_accesses.c', 'check_barriers.c', 'check_report.c',
                          'parameters.c')
compiler_sources += files('accesses.c', 'arithmetic.c', 'describe.c', 'divergence.c', 'forms.c', 'indices.c',
                          'interleave.c', 'join.c', 'linear.c', 'premises.c', 'unroll.c')
