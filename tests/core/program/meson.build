program_fixture = declare_dependency(
  link_with: static_library('program-fixture', 'fixture.c', c_args: strict, dependencies: test_dep),
  dependencies: test_dep)
foreach name : ['cache', 'devices', 'kernels']
  test('program-' + name, executable('test-program-' + name, name + '.c', c_args: strict,
                                     dependencies: program_fixture),
       env: test_environment, timeout: 120)
endforeach
