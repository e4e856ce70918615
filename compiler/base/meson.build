compiler_sources += files('base.c', 'map.c', 'spawn.c')
