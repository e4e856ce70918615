benchmark('vulkan-triad',
          executable('vulkan-triad', 'triad.c', embed.process('triad.comp', 'triad.cu'),
                     c_args: strict, dependencies: bench_dep),
          depends: spirv_plugin, timeout: 300)
