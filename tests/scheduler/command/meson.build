node = static_library('test-node', 'node.c', dependencies: test_dep)

model_test = executable('model', 'model_test.c', 'model.c', embed.process('mix.cl', 'mix.comp'),
                        link_with: node, dependencies: test_dep)
test('model', model_test, env: test_environment, timeout: 300)
test('model-host', model_test, args: 'host', env: test_environment, timeout: 300)
if 'opencl' in backends
  test('model-opencl', model_test, args: 'opencl:*;host',
       env: test_environment + {'POCL_DEVICES': 'pthread pthread basic'}, timeout: 300)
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
  test('simulated-nodes', executable('simulated', simulated_sources, c_args: strict,
                                     dependencies: internal_dep),
       env: test_environment, timeout: 300)
endif
