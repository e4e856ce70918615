relay = executable('relay', 'relay.c', c_args: strict, dependencies: internal_dep)
mock_devices = static_library('mock-devices', 'mock.c', c_args: strict, dependencies: internal_dep)
remote_fixture = static_library('remote-fixture', 'fixture.c', c_args: strict, dependencies: test_dep)
has_kernels = is_variable('llvm_dep')
foreach name : ['listing', 'protocol'] + (has_kernels ? ['work', 'loss'] : [])
  test('remote-' + name,
       executable(name, name + '.c', c_args: strict, dependencies: test_dep,
                  link_with: [remote_fixture, mock_devices, server]),
       env: test_environment, depends: [yoke_command, yoke_cc, relay], timeout: 180)
endforeach
if not has_kernels
  subdir_done()
endif

through_pipe = find_program('pipe.sh')
test('remote-host', through_pipe, args: ['host', model_test, 'commands'], protocol: 'tap',
     env: test_environment, depends: yoke_command, timeout: 300)
test('remote-gpu', through_pipe, args: ['cuda;hip;level_zero', model_test], protocol: 'tap',
     env: test_environment, depends: yoke_command, timeout: 300)
test('remote-ssh', find_program('ssh.sh'), args: model_test, protocol: 'tap', env: test_environment,
     depends: yoke_command, timeout: 300, suite: 'extended')
if 'opencl' in backends
  test('remote-opencl', through_pipe, args: ['opencl:0', model_test], protocol: 'tap',
       env: test_environment, depends: yoke_command, timeout: 600, suite: 'extended')
endif
if 'cuda' in standins
  test('remote-cuda-stand-in', through_pipe, args: ['cuda:0-1', model_test], protocol: 'tap',
       env: standins['cuda']['environment'], depends: [yoke_command, standins['cuda']['libraries']],
       timeout: 600, suite: 'extended')
endif
