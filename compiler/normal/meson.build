compiler_sources += files('constants.c', 'halves.c', 'hashes.c', 'integers.c', 'intrinsics.c',
                          'lanes.c', 'normal.c', 'order.c', 'scalars.c', 'spaces.c',
                          'undefined.c', 'wide.c')
