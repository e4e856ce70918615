foreach name : ['model', 'partitions', 'rule', 'timings', 'tuner']
  test('policy-' + name, executable('test-policy-' + name, name + '.c', c_args: strict,
                                    dependencies: program_fixture),
       env: test_environment, timeout: 120)
endforeach
