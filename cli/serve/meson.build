server = static_library('server', 'build.c', 'code.c', 'devices.c', 'files.c', 'memory.c', 'report.c',
                        'server.c', 'speak.c', 'stream.c', 'transfer.c', c_args: strict,
                        dependencies: internal_dep)

cli_sources += files('serve.c')
cli_libraries += server
cli_commands += 'serve'
