test('host-streams', executable('streams', 'streams.c', c_args: strict, dependencies: test_dep),
     env: test_environment, timeout: 120)
