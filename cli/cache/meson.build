cli_sources += files('cache.c', 'list.c')
cli_commands += 'cache'
