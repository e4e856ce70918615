if is_disabler(clang)
  subdir_done()
endif
facts_trial = declare_dependency(
  link_with: static_library('facts-trial', 'trial.c', 'watched.c', embed.process('trial.cl'),
                            c_args: strict, dependencies: test_dep),
  dependencies: test_dep)
foreach name, sources : {'checked': embed.process('checked.cl'), 'generated': [], 'questions': [],
                          'shapes': []}
  program = executable('test-facts-' + name, name + '.c', sources, c_args: strict,
                       dependencies: facts_trial)
  test('facts-' + name, program, env: test_environment, depends: yoke_cc, timeout: 300)
  set_variable('facts_' + name, program)
endforeach
test('facts-generated-long', facts_generated, args: '10', env: test_environment, depends: yoke_cc,
     timeout: 1800, suite: 'extended')
foreach name, standin : standins
  test('facts-checked-@0@-standin'.format(name), facts_checked, args: name + ':0', timeout: 300,
       env: standin['environment'], depends: [standin['libraries'], yoke_cc], suite: 'extended')
endforeach
if 'opencl' in backends
  test('facts-checked-opencl', facts_checked, args: 'opencl:0', env: test_environment,
       depends: yoke_cc, timeout: 300)
endif
