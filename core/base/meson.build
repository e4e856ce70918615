sources += files('array.c', 'environment.c', 'error.c', 'file.c', 'options.c', 'process.c', 'types.c')
