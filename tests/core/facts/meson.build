test('facts-bytes', executable('test-facts-bytes', 'bytes.c', c_args: strict, dependencies: test_dep),
     env: test_environment, timeout: 60)
