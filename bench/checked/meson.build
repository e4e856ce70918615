benchmark('checked',
          executable('checked', 'checked.c', embed.process('kernels.cl'), c_args: strict,
                     dependencies: bench_dep),
          timeout: 300)
