node = static_library('test-node', 'node.c', dependencies: test_dep)

model_test = executable('model', 'model_test.c', 'model.c', 'program.c', 'replays.c',
                        embed.process('mix.cl', 'mix.comp'),
                        link_with: node, dependencies: test_dep)
test('model', model_test, env: test_environment, timeout: 300)
test('model-host', model_test, args: 'host', env: test_environment, timeout: 300)
if 'opencl' in backends
  # PoCL up to 5 can abort when two devices of one kind run a kernel with and without an offset.
  test('model-opencl', model_test, args: 'opencl:*;host',
       env: test_environment + {'POCL_DEVICES': 'pthread basic'}, timeout: 300)
endif
# On a machine with GPUs: every way to each of them and the host, with and without eviction.
foreach name, limit : {'model-gpus': '0', 'model-gpus-evicting': '1200000'}
  test(name, model_test, args: ['cuda:*;hip:*;level_zero:*;opencl:gpu', limit],
       env: test_environment, timeout: 300)
endforeach
foreach name, standin : standins
  test('model-' + name + '-stand-in', model_test, args: [name + ':0-2;host', '1200000'],
       env: standin['environment'] + (name == 'hip' ? {'STANDIN_NO_PEERS': '1'} : {}),
       depends: standin['libraries'], timeout: 300)
endforeach

# On the virtual clock, the scheduler's figures are exact, and so can be asserted.
simulated_sources = files('../../../bench/scheduler/simulated.c', '../../../bench/scheduler/heft.c',
                          '../../../examples/cholesky/tasks.c')
# It allocates tens of gigabytes and touches none, which a sanitizer's shadow memory would.
if get_option('b_sanitize') == 'none'
  test('simulated-nodes', executable('simulated', simulated_sources,
                                     embed.process('../../../examples/cholesky/tiles.cl'), c_args: strict,
                                     dependencies: internal_dep),
       env: test_environment, timeout: 300)
  test('simulated-steps', executable('steps', '../../../bench/scheduler/nodes.c',
                                     embed.process('../../../bench/scheduler/nodes.cl'),
                                     c_args: strict, dependencies: internal_dep),
       args: 'quick', env: test_environment, timeout: 300)
endif

foreach name : ['accesses', 'check', 'failure', 'outside', 'placement', 'pressure', 'streams',
                'trace', 'waiting']
  test('scheduler-' + name, executable(name, name + '_test.c', link_with: node, dependencies: test_dep),
       env: test_environment, timeout: 120)
endforeach

fields_test = executable('fields', 'fields_test.c', embed.process('fields.cl'), link_with: node,
                         dependencies: test_dep)
test('scheduler-fields', fields_test, env: test_environment, timeout: 300)
foreach name, standin : standins
  test('scheduler-fields-' + name + '-stand-in', fields_test, args: [name + ':0', '16777216'],
       env: standin['environment'] + (name == 'hip' ? {'STANDIN_RELEASE': '70051831'} : {}),
       depends: standin['libraries'], timeout: 600, suite: 'extended')
endforeach
test('scheduler-fields-gpus', fields_test, args: ['cuda:*;hip:*;level_zero:*', '167772160'],
     env: test_environment, timeout: 600)

graph_test = executable('graph', 'graph_test.c', link_with: node, dependencies: test_dep)
test('scheduler-graph', graph_test, env: test_environment, timeout: 120)
foreach name, standin : standins
  test('scheduler-graph-' + name + '-stand-in', graph_test, args: name + ':0',
       env: standin['environment'], depends: standin['libraries'], timeout: 120)
endforeach

wraps = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'posix_memalign',
                'strdup', 'strndup', 'open_memstream', 'asprintf', 'vasprintf', 'pthread_create']
  wraps += '-Wl,--wrap=' + name
endforeach
allocation_test = executable('allocation', 'allocation_test.c', link_with: node, link_args: wraps,
                             dependencies: test_dep)
test('failing-allocations', allocation_test, env: test_environment, timeout: 300)
test('failing-allocations-built', allocation_test, args: 'built', env: test_environment,
     timeout: 1200, suite: 'extended')

# A sanitizer's quarantine makes memory grow.
if get_option('b_sanitize') == 'none'
  test('soak', executable('soak', 'soak_test.c', link_with: node, dependencies: test_dep),
       env: test_environment, timeout: 600, suite: 'extended')
endif

if is_variable('vulkan_needs')
  test('model-vulkan', validated, args: [model_test, 'vulkan:*;opencl:*;host'],
       env: test_environment, depends: vulkan_needs, timeout: 300)
endif

if is_variable('ze_with_pocl')
  test('model-level-zero-stand-in', with_stand_in,
       args: ['conda', ze_stand_in, model_test, 'level_zero:0-2;host', '1200000'], env: ze_with_pocl,
       suite: 'extended', timeout: 600)
  test('scheduler-fields-level-zero-stand-in', with_stand_in,
       args: ['conda', ze_stand_in, fields_test, 'level_zero:0', '16777216'],
       env: ze_with_pocl + {'NEEDS_PAGES': '1'}, suite: 'extended', timeout: 600)
endif
