sources += files('bundle.c', 'entry.c', 'includes.c', 'kernel.c', 'key.c', 'product.c', 'program.c',
                 'programs.c', 'record.c', 'source.c', 'store.c', 'target.c', 'variant.c')
sources += files('protocol.c')
