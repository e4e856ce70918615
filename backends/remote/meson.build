backends += 'remote'
sources += files('backend.c', 'channel.c', 'command.c', 'compiler.c', 'handles.c', 'lifetime.c',
                 'link.c', 'memory.c', 'messages.c', 'module.c', 'receive.c', 'send.c', 'stream.c')
