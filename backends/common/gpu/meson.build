# Added to the library by the backends that use them.
gpu_sources = files('attribute.c', 'context.c', 'copy.c', 'error.c', 'fill.c', 'graph.c', 'launch.c',
                    'memory.c', 'module.c', 'native.c', 'sections.c', 'pages.c', 'pieces.c',
                    'stream.c')
