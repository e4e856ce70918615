builtins_run = static_library('builtins-run', 'run.c', c_args: strict, link_with: trial,
                              dependencies: test_dep)
builtins_sources = {
  'conversions': [],
  'kernels': embed.process('check.cl', 'groups.cl', 'others.cl', 'overloads.cl'),
  'math': 'references.c',
  'printf': [],
}
builtins_on_host = test_environment + {'YOKE_DEVICES': 'host'}
foreach name, sources : builtins_sources
  program = executable(name, name + '.c', sources, c_args: strict, link_with: builtins_run,
                       dependencies: test_dep)
  test('builtins-' + name, program, env: builtins_on_host, depends: yoke_cc, timeout: 300)
  # A stand-in's math is that of the C library, which is not ours to judge.
  foreach backend, standin : name == 'math' ? {} : standins
    test('builtins-@0@-@1@-standin'.format(name, backend), program, timeout: 300,
         suite: name == 'kernels' ? [] : 'extended',
         env: standin['environment'] + {'YOKE_DEVICES': backend + ':0'},
         depends: [yoke_cc, standin['libraries']])
  endforeach
  if name == 'kernels' and 'opencl' in backends
    test('builtins-kernels-opencl', program, env: test_environment + {'YOKE_DEVICES': 'opencl:0'},
         depends: yoke_cc, timeout: 300, suite: 'extended')
  endif
  if name == 'math'
    test('builtins-math-long', program, args: '40', env: builtins_on_host, depends: yoke_cc,
         timeout: 1800, suite: 'extended')
  endif
endforeach
