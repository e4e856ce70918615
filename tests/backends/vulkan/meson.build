spirv_as = find_program('spirv-as', required: false)
if 'vulkan' not in backends or spirv_plugin_missing or not spirv_as.found()
  subdir_done()
endif

vulkan_needs = [spirv_plugin]
foreach name, version : {'old': 'spv1.0', 'new': 'spv1.6'}
  vulkan_needs += custom_target(name + '.spv', input: 'shaders' / name + '.spvasm',
                                output: name + '.spv', build_by_default: true,
                                command: [spirv_as, '--target-env', version, '@INPUT@', '-o', '@OUTPUT@'])
endforeach

validated = find_program('validated.sh')
vulkan_tests = {}
foreach name : ['compiler', 'driver', 'kernels', 'shared_gpu']
  vulkan_tests += {name: executable('vulkan-' + name, name + '.c',
                                    name == 'compiler' ? '../../fuzz/spirv.c' : [], c_args: strict,
                                    dependencies: test_dep)}
endforeach
foreach name : ['compiler', 'shared_gpu']
  test('vulkan-' + name, vulkan_tests[name], env: test_environment, depends: vulkan_needs,
       timeout: 120)
endforeach
foreach name : ['driver', 'kernels']
  test('vulkan-' + name, validated, args: vulkan_tests[name], env: test_environment,
       depends: vulkan_needs, timeout: 120)
endforeach
test('vulkan-conformance', validated, args: [conformance_test, 'vulkan:0'], env: test_environment,
     timeout: 300)
