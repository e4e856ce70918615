cli_sources += files('env.c')
cli_commands += 'env'
