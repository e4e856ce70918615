compiler_sources += files('change.c', 'flow.c', 'module.c', 'primitive.c', 'read.c', 'types.c')
