sources += files('alone.c', 'among.c', 'binding.c', 'cards.c', 'cores.c', 'launcher.c', 'machine.c',
                 'matching.c', 'network.c', 'node.c', 'order.c', 'peers.c', 'plan.c', 'ranks.c',
                 'reason.c', 'share.c', 'state.c', 'territory.c', 'topology.c', 'variables.c')
