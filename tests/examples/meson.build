if is_variable('heat')
  test('example-heat', find_program('heat.sh'), args: heat, env: test_environment, timeout: 180)
endif
if is_variable('sph')
  test('example-sph', find_program('sph.sh'), args: [sph, mpirun.full_path()],
       env: test_environment + mpirun_environment, timeout: 300)
endif
if is_variable('cholesky')
  test('example-cholesky', cholesky, args: ['--tiles', '5', '--side', '48', 'all'],
       env: test_environment, timeout: 120)
endif
