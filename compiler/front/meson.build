compiler_sources += files('advice.c', 'calls.c', 'clang.c', 'link.c', 'needs.c', 'overlay.c',
                          'program.c', 'signature.c')
compiler_sources += embed.process('prelude.cl')
