if 'opencl' not in backends
  subdir_done()
endif

module = []
spirv_as = find_program('spirv-as', required: false)
if spirv_as.found()
  module = custom_target(input: 'store.spvasm', output: 'store.spv', build_by_default: true,
                         command: [spirv_as, '--target-env', 'spv1.0', '@INPUT@', '-o', '@OUTPUT@'])
endif
module_path = '-DSTORE_SPIRV="@0@"'.format(spirv_as.found() ? module.full_path() : '')

with_pocl_7 = find_program('with_pocl_7.sh')
foreach name : ['listing', 'clinfo', 'driver']
  program = executable(name, name + '.c', c_args: [strict, module_path], link_with: conformance,
                       dependencies: test_dep)
  test('opencl-' + name, program, env: test_environment, depends: module, timeout: 300)
  if name != 'listing'
    test('opencl-' + name + '-pocl-7', with_pocl_7, args: program, env: test_environment,
         depends: module, timeout: 300, suite: 'extended')
  endif
endforeach
opencl_failures = executable('opencl-failures', 'failures.c', c_args: strict, dependencies: test_dep)
test('opencl-failures', opencl_failures, env: test_environment + {'YOKE_WARNINGS': '0'}, timeout: 120)
test('opencl-failures-kernels', opencl_failures, args: 'kernels', timeout: 900, suite: 'extended',
     env: test_environment + {'YOKE_WARNINGS': '0'})
test('conformance-pocl-7', with_pocl_7, args: [conformance_test, 'opencl:*'], env: test_environment,
     timeout: 900, suite: 'extended')
