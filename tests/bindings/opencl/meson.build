opencl_loader = dependency('OpenCL', required: false)
if not yoke_opencl_dep.found() or not opencl_loader.found()
  subdir_done()
endif

icd_fixture = declare_dependency(
  link_with: static_library('icd-fixture', 'fixture.c', c_args: strict, dependencies: cmocka,
                            include_directories: includes),
  include_directories: includes, dependencies: [cmocka, opencl_loader, threads])
icd_needs = [libyoke_opencl, get_variable('yoke_cc', []), get_variable('spirv_plugin', [])]

# Both stand-ins, where they are built.
icd_environment = test_environment + mpirun_environment
icd_library_folders = []
foreach name, standin : standins
  icd_environment += standin['environment']
  icd_library_folders += standin['environment']['LD_LIBRARY_PATH']
  icd_needs += standin['libraries']
endforeach
icd_environment += {'LD_LIBRARY_PATH': ':'.join(icd_library_folders), 'STANDIN_DEVICES': '2'}

icd_devices = {'host': ['-d', 'host']}
if 'cuda' in standins
  icd_devices += {'cuda-standin': ['-d', 'cuda:0'], 'as-one': ['-d', 'cuda', '--as-one']}
endif
foreach topic : ['events', 'memory', 'programs']
  program = executable('icd-' + topic, topic + '.c', c_args: strict, dependencies: icd_fixture)
  foreach name, choice : icd_devices
    test('icd-@0@-@1@'.format(topic, name), yoke_command, args: ['run', choice, '--', program],
         env: icd_environment, depends: icd_needs, protocol: 'tap', timeout: 120,
         suite: name == 'host' or topic == 'memory' ? [] : 'extended')
  endforeach
endforeach

test('icd-share',
     executable('icd-share', 'share.c', c_args: strict, dependencies: [icd_fixture, yoke_opencl_dep]),
     env: test_environment, depends: icd_needs, protocol: 'tap', timeout: 60)

icd_first_device = executable('first_device', 'first_device.c', c_args: strict,
                              dependencies: opencl_loader)
icd_run_arguments = [yoke_command, icd_first_device, libyoke_opencl.full_path(),
                     is_variable('mpirun') and mpirun.found() ? mpirun.full_path() : '']
test('icd-run', find_program('run.sh'), args: icd_run_arguments, env: icd_environment,
     depends: icd_needs, protocol: 'tap', timeout: 180)
test('icd-run-nvidia-loader', find_program('run.sh'), suite: 'extended',
     args: icd_run_arguments + 'nvidia_s_loader_works_too', env: icd_environment,
     depends: icd_needs, protocol: 'tap', timeout: 60)

# A packaged program cannot load a library that was built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test('icd-queries', find_program('queries.sh'), args: yoke_command, env: icd_environment,
       depends: icd_needs, protocol: 'tap', timeout: 120)
endif
foreach part : get_option('b_sanitize') == 'none' ? ['tools', 'clblast', 'piglit'] : []
  test('icd-packages-' + part, find_program('packages.sh'), args: [yoke_command, part],
       env: test_environment, depends: icd_needs, protocol: 'tap', timeout: 1200, suite: 'extended')
endforeach

if is_variable('clblast_example')
  test('example-clblast', clblast_example, args: 'host', env: test_environment, depends: icd_needs,
       timeout: 180)
  # PoCL, lavapipe and the stand-in take long to compile CLBlast's kernels.
  test('example-clblast-backends', find_program('clblast.sh'), args: clblast_example,
       env: icd_environment, depends: [icd_needs, yoke_command], protocol: 'tap', timeout: 600,
       suite: 'extended')
endif
