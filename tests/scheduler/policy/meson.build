foreach name : ['measured', 'model', 'partitions', 'rule', 'timings', 'tuner']
  test('policy-' + name, executable('test-policy-' + name, name + '.c', c_args: strict,
                                    dependencies: program_fixture),
       env: test_environment, timeout: 120)
endforeach
if not is_disabler(clang)
  test('policy-forms', executable('test-policy-forms', 'forms.c', c_args: strict,
                                  dependencies: test_dep),
       env: test_environment, depends: yoke_cc, timeout: 300)
endif
