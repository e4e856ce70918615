test('cli-build', find_program('build.sh'), env: test_environment, depends: yoke_command,
     timeout: 240)
