test('sim', executable('sim', 'sim.c', c_args: strict, dependencies: test_dep),
     env: test_environment, timeout: 60)
