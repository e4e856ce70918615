compiler_sources += files('builtins.c')
