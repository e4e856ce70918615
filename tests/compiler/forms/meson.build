if is_disabler(clang)
  subdir_done()
endif
random_forms = executable('test-forms-random', 'generator.c', 'random.c', c_args: strict,
                          link_with: trial, dependencies: test_dep)
test('forms-random-host', random_forms, args: ['1', '4'], depends: yoke_cc, timeout: 300,
     env: test_environment + {'YOKE_DEVICES': 'host'})
