test_machines = static_library('test-machines', 'machines.c', 'nodes.c', c_args: strict,
                               dependencies: test_dep)
foreach name : ['launcher', 'peers', 'plan', 'topology', 'generated', 'jobs', 'real_machines', 'runtime']
  test('binding_' + name,
       executable('test_binding_' + name, 'test_' + name + '.c', link_with: test_machines,
                  c_args: strict + ['-DTEST_FOLDER="@0@"'.format(meson.current_source_dir())],
                  dependencies: test_dep),
       env: test_environment, timeout: 600)
endforeach
