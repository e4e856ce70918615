test('cli-frame', find_program('frame.sh'), protocol: 'tap', env: test_environment,
     depends: yoke_command, timeout: 60)

foreach command : ['audit', 'info', 'bench', 'bind', 'build', 'cache']
  subdir(command)
endforeach
