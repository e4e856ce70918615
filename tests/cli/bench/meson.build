# The command again, with a mistake put into every kernel on its way to the library.
wrong_yoke = executable('wrong_yoke', 'wrong_kernels.c', c_args: strict, dependencies: internal_dep,
                        objects: yoke_command.extract_all_objects(recursive: false),
                        link_with: cli_libraries, link_args: '-Wl,--wrap=yoke_program_create')
test('cli-bench', find_program('bench.sh'), protocol: 'tap', env: test_environment,
     depends: [yoke_command, wrong_yoke], timeout: 300)
