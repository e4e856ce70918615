algorithms_test = executable('algorithms', 'commands.c', 'main.c', 'reductions.c', 'selection.c',
                             'sorting.c', 'subject.c', c_args: strict, dependencies: test_dep)

# Each type costs a compilation, so on CPUs the quick suite takes the 32-bit ones.
foreach name, arguments : {
  'host': ['host', '--brief'],
  'gpu': ['gpu'],
  'opencl-gpu': ['opencl:gpu'],
}
  test('algorithms-' + name, algorithms_test, args: arguments, env: test_environment, timeout: 300)
endforeach

foreach name, arguments : {
  'host-all-types': ['host'],
  'opencl': ['opencl:cpu'],
  'host-tiled-32': ['host', '--tiled', '32', '--look-back'],
  'host-tiled-64': ['host', '--tiled', '64', '--brief'],
  'opencl-tiled': ['opencl:cpu', '--tiled', '32', '--brief'],
}
  test('algorithms-' + name, algorithms_test, args: arguments, env: test_environment, timeout: 1800,
       suite: 'extended')
endforeach

plans_test = executable('plans', 'plans.c', c_args: strict, dependencies: test_dep)
test('algorithms-plans', plans_test, env: test_environment, timeout: 30)
test('algorithms-builds', plans_test, args: 'builds', env: test_environment, timeout: 600,
     suite: 'extended')
