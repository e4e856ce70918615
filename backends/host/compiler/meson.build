sources += files('compiler.c', 'cpu.c', 'workshop.c')
