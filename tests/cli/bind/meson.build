test('cli_bind', find_program('bind.sh'), args: yoke_command,
     env: 'cuda' in standins ? standins['cuda']['environment'] + {'HAS_STANDIN': '1'} : test_environment,
     depends: 'cuda' in standins ? standins['cuda']['libraries'] : [], timeout: 120)

process_programs = [executable('in_locale', 'locale.c', c_args: strict, dependencies: yoke_dep)]
test_openmp = dependency('openmp', language: 'c', required: false)
if test_openmp.found()
  process_programs += executable('with_openmp', 'openmp.c', c_args: strict,
                                 dependencies: [yoke_dep, test_openmp])
endif
test('cli_bind_process', find_program('process.sh'), protocol: 'tap',
     args: [yoke_command, process_programs], env: test_environment, timeout: 120)
