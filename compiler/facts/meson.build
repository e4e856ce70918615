compiler_sources += files('facts.c', 'formula.c', 'gather.c', 'loops.c', 'origins.c', 'paths.c',
                          'tables.c', 'values.c')
