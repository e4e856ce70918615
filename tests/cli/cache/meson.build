test('cli-cache', find_program('cache.sh'), env: test_environment, depends: yoke_command,
     timeout: 120)
