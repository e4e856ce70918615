cholesky = executable('cholesky', 'cholesky.c', 'tasks.c', embed.process('tiles.cl'), c_args: strict,
                      dependencies: [yoke_dep, example_dep])
