conformance_kernels = files('conformance/kernels/doubles.cl', 'conformance/kernels/groups.cl',
                            'conformance/kernels/language.cl', 'conformance/kernels/ranges.cl',
                            'conformance/kernels/sub_groups.cl')
conformance_sources = []
foreach name : ['buffers', 'copies', 'events', 'groups', 'language', 'lifetime', 'pointers', 'ranges',
                'recordings', 'refusals', 'runner', 'trial']
  conformance_sources += files('conformance' / name + '.c')
endforeach
conformance = static_library('conformance', conformance_sources, embed.process(conformance_kernels),
                             c_args: strict, include_directories: includes)

cli_sources += files('check.c')
cli_libraries += conformance
cli_commands += 'check'
