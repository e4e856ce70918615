benchmark('vulkan-against-cuda',
          executable('vulkan-against-cuda', 'against_cuda.c',
                     embed.process('kernels.cl', 'kernels.cu', 'triad.comp'), c_args: strict,
                     dependencies: bench_dep),
          depends: [spirv_plugin, yoke_cc], timeout: 300)
