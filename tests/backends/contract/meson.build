contract = executable('contract', 'contract.c', c_args: strict, dependencies: test_dep)

test('contract-host', contract, args: ['host:0', 'streams', 'pages'], timeout: 60,
     env: test_environment + {'YOKE_HOST_THREADS': '3'})
test('contract-sim', contract, args: ['sim:*', 'streams', 'graphs', 'pages', 'peers'], timeout: 60,
     env: test_environment + {'YOKE_SIM': meson.current_source_dir() / 'sim.json'})
foreach name, standin : standins
  test('contract-@0@-standin'.format(name), contract, timeout: 120, depends: standin['libraries'],
       args: [name + ':*', 'streams', 'graphs', 'pages', 'peers'],
       env: standin['environment'] + {'STANDIN_RELEASE': '70051831', 'STANDIN_MEMORY': '67108864'})
endforeach
if is_variable('ze_stand_in')
  test('contract-level-zero-standin', with_stand_in, env: test_environment, timeout: 120,
       args: ['debian', ze_stand_in, contract, 'level_zero:*', 'streams', 'pages', 'peers'])
  test('contract-level-zero-standin-kernels', with_stand_in, env: ze_with_pocl, timeout: 300,
       args: ['conda', ze_stand_in, 'env', '-u', 'ZE_ENABLE_HANDLE_LIFETIME', contract,
              'level_zero:*', 'pages'], suite: 'extended')
endif
# On whatever the machine has.
foreach name : ['cuda', 'hip', 'level_zero', 'opencl', 'vulkan']
  if name in backends
    test('contract-' + name, contract, args: name + ':*', env: test_environment, timeout: 120)
  endif
endforeach
