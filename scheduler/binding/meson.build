sources += files('alone.c', 'among.c', 'binding.c', 'cores.c', 'launcher.c', 'machine.c',
                 'matching.c', 'network.c', 'node.c', 'order.c', 'plan.c', 'ranks.c', 'reason.c',
                 'state.c')
