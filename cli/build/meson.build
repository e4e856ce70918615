cli_sources += files('build.c', 'output.c', 'settings.c')
cli_commands += 'build'
