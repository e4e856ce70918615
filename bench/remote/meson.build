benchmark('remote', executable('remote', 'remote.c', c_args: strict, dependencies: bench_dep),
          args: [yoke_command, executable('delay', 'delay.c', c_args: strict, dependencies: bench_dep)],
          timeout: 300)
