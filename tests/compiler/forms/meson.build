if is_disabler(clang)
  subdir_done()
endif
random_forms = executable('test-forms-random', 'generator.c', 'random.c', c_args: strict,
                          link_with: trial, dependencies: test_dep)

test('forms-text', find_program('text.sh'), args: yoke_cc, timeout: 120)
# Not on PoCL, which survives a division by 0 by a signal handler that cmocka replaces.
test('forms-undefined', executable('test-forms-undefined', 'undefined.c', c_args: strict,
                                   link_with: trial, dependencies: test_dep),
     depends: yoke_cc, env: test_environment + {'YOKE_DEVICES': 'host;cuda:*;hip:*'}, timeout: 300)

# Seed 14 indexes one pointer in two types, which LLVM's joiner of accesses takes for one.
test('forms-random-host', random_forms, args: ['14', '16'], depends: yoke_cc, timeout: 300,
     env: test_environment + {'YOKE_DEVICES': 'host'})
# Only the text dialects narrow indices and widen accesses.
if 'opencl' in backends
  test('forms-random-opencl', random_forms, args: ['6', '6'], depends: yoke_cc, timeout: 300,
       env: test_environment + {'YOKE_DEVICES': 'opencl:0'})
endif
test('forms-random-many', random_forms, args: ['17', '30'], depends: yoke_cc, timeout: 1800,
     env: test_environment + {'YOKE_DEVICES': 'host;cuda:*;hip:*'}, suite: 'extended')
foreach name, standin : standins
  test('forms-random-' + name + '-standin', random_forms, timeout: 900, suite: 'extended',
       args: name == 'cuda' ? ['4', '5'] : ['7', '7'], depends: [yoke_cc, standin['libraries']],
       env: standin['environment'] + {'YOKE_DEVICES': name + ':0'})
endforeach
if 'vulkan' in backends and not spirv_plugin_missing
  test('forms-random-vulkan', random_forms, args: ['4', '5'], depends: [yoke_cc, spirv_plugin],
       env: test_environment + {'YOKE_DEVICES': 'vulkan:0'}, timeout: 900, suite: 'extended')
endif
