foreach name : ['model', 'rule', 'tuner']
  test('policy-' + name, executable('test-policy-' + name, name + '.c', c_args: strict,
                                    dependencies: test_dep),
       env: test_environment, timeout: 120)
endforeach
