compiler_sources += files('access.c', 'arithmetic.c', 'build.c', 'cpu.c', 'emit.c', 'entry.c',
                          'gang.c', 'ids.c', 'lanes.c', 'link.c', 'masks.c', 'neighbours.c', 'operations.c', 'ordering.c',
                          'prepare.c', 'private.c', 'regions.c', 'relocate.c', 'route.c', 'shape.c',
                          'turns.c', 'versions.c', 'widen.c')
