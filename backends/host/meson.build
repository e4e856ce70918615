backends += 'host'
sources += files('backend.c', 'backlog.c', 'call.c', 'compiler.c', 'cpu.c', 'cpus.c', 'describe.c',
                 'memory.c', 'module.c', 'operation.c', 'pages.c', 'run.c', 'stream.c',
                 'thread_pool.c')
