mock_node = static_library('mock_node', 'mock_node.c', c_args: strict, dependencies: test_dep)

foreach name : ['selector', 'identity', 'listing', 'target', 'target_json']
  test('device ' + name,
       executable(name, name + '.c', c_args: strict, link_with: mock_node, dependencies: test_dep),
       protocol: 'tap', env: test_environment, timeout: 60)
endforeach

test('device no_memory',
     executable('no_memory', 'no_memory.c', c_args: strict, link_with: mock_node,
                dependencies: test_dep,
                link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']),
     protocol: 'tap', env: test_environment, timeout: 60)
