if is_disabler(clang)
  subdir_done()
endif
random_forms = executable('test-forms-random', 'generator.c', 'random.c', c_args: strict,
                          link_with: trial, dependencies: test_dep)

# Seed 14 indexes one pointer in two types, which LLVM's joiner of accesses takes for one.
test('forms-random-host', random_forms, args: ['14', '16'], depends: yoke_cc, timeout: 300,
     env: test_environment + {'YOKE_DEVICES': 'host'})
