sources += files('properties.c', 'target.c', 'target_fill.c')
