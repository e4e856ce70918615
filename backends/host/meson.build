backends += 'host'
sources += files('backend.c', 'backlog.c', 'call.c', 'cpus.c', 'describe.c', 'memory.c', 'module.c',
                 'operation.c', 'pages.c', 'stream.c', 'thread_pool.c')
dependencies += cc.find_library('boost_context')
subdir('compiler')
