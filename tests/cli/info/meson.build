faulty_driver = shared_module('faulty_driver', 'faulty_driver.c', c_args: strict)
test('cli-info', find_program('info.sh'), protocol: 'tap', env: test_environment,
     depends: [yoke_command, faulty_driver] + standins.get('cuda', {'libraries': []})['libraries'],
     timeout: 120)
test('cli-info-against-tools', find_program('against_tools.sh'), protocol: 'tap',
     env: test_environment, depends: yoke_command, timeout: 120)
