compiler_sources += files('access.c', 'atomics.c', 'calls.c', 'constants.c', 'entry.c', 'glsl.c',
                          'lower.c', 'operations.c', 'regions.c', 'structure.c', 'values.c')
compiler_sources += embed.process('prelude.glsl', 'exact.glsl')
