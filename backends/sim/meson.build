backends += 'sim'
sources += files('backend.c', 'description.c', 'graph.c', 'memory.c', 'stream.c')
