compiler_sources += files('constants.c', 'halves.c', 'integers.c', 'intrinsics.c', 'normal.c',
                          'order.c', 'scalars.c', 'spaces.c')
