compiler_sources += files('arithmetic.c', 'build.c', 'cpu.c', 'emit.c', 'entry.c', 'gang.c',
                          'ids.c', 'link.c', 'ordering.c', 'prepare.c', 'private.c', 'regions.c',
                          'relocate.c', 'route.c', 'shape.c')
