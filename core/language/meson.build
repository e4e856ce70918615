sources += files('arena.c', 'definitions.c', 'edits.c', 'headers.c', 'lexer.c', 'links.c',
                 'log.c', 'names.c', 'opencl.c', 'prelude.c', 'reader.c', 'reflect.c', 'shapes.c',
                 'syntax.c', 'traits.c', 'unit.c')
foreach name : ['blocks', 'choices', 'initializers', 'kernels', 'lacking', 'operators', 'pointers',
                'rewrite', 'spaces', 'types', 'vectors', 'words']
  sources += files('rewrite' / name + '.c')
endforeach
foreach name : ['atomic', 'base', 'constants', 'convert', 'generic', 'geometric', 'gpu', 'gpu_entry',
                'host', 'host_entry', 'integer', 'kernel', 'math', 'memory', 'native', 'notes', 'pointer',
                'printf', 'relational', 'sub_group', 'swizzle', 'user', 'vector']
  sources += embed.process('prelude' / name + '.hpp')
endforeach
sources += embed.process('prelude/atomic.cl', 'prelude/range.cl')
