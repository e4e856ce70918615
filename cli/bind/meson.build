cli_sources += files('bind.c', 'exec.c', 'print.c')
cli_commands += 'bind'
