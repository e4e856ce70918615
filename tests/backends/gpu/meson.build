subdir('standin')
if standins.keys().length() == 0
  subdir_done()
endif

gpu_fixture = static_library('gpu-fixture', 'fixture.c', embed.process('kernels.cl', 'native.cu'),
                             c_args: strict, dependencies: test_dep)
gpu_fixture_dep = declare_dependency(link_with: gpu_fixture, dependencies: test_dep)

# These run on each stand-in, and again on the machine's own GPU if it has one.
foreach topic : ['transfers', 'launches', 'interop']
  program = executable('test_' + topic, 'test_@0@.c'.format(topic), c_args: strict,
                       dependencies: gpu_fixture_dep)
  foreach name, standin : standins
    test('@0@-standin-@1@'.format(name, topic), program, args: name, timeout: 180,
         env: standin['environment'] + {'STANDIN_DEVICES': '2', 'STANDIN_MEMORY': '3221225472'},
         depends: standin['libraries'])
    test('@0@-hardware-@1@'.format(name, topic), program, args: name, timeout: 180,
         env: test_environment)
  endforeach
  set_variable('gpu_test_' + topic, program)
endforeach

gpu_native_code = executable('test_native_code', 'test_native_code.c', c_args: strict,
                             dependencies: gpu_fixture_dep)
foreach name, standin : standins
  test(name + '-native-code', gpu_native_code, args: name, env: test_environment, timeout: 120)
  foreach topic : ['machines', 'failures']
    test('@0@-standin-@1@'.format(name, topic),
         executable('test_@0@_@1@'.format(topic, name), 'test_@0@.c'.format(topic), c_args: strict,
                    dependencies: [gpu_fixture_dep, standin['dependency']]),
         args: name, env: standin['environment'] + {'STANDIN_DEVICES': '4'},
         depends: standin['libraries'], timeout: 300)
  endforeach
endforeach

have_nvtx = have_cuda and cc.has_header('nvtx3/nvToolsExt.h', args: cuda_includes)
profiler = shared_library('roctx64', 'standin/profiler.c', name_suffix: 'so.4',
                          include_directories: includes, c_args: have_nvtx ? '-DSTANDIN_NVTX' : [])
foreach name, standin : standins
  test(name + '-standin-streams',
       executable('test_streams_' + name, 'test_streams.c', c_args: strict,
                  dependencies: [gpu_fixture_dep, standin['dependency']]),
       args: [name, name == 'hip' or have_nvtx ? profiler : []], depends: standin['libraries'],
       env: standin['environment'] + {'STANDIN_DEVICES': '1', 'STANDIN_RELEASE': '70051831'},
       timeout: 120)
endforeach

if have_cuda
  test('cuda-hardware-nvidia',
       executable('test_nvidia', 'test_nvidia.c', dependencies: gpu_fixture_dep,
                  c_args: strict + ['-DCUDA_ROOT="@0@"'.format(cuda_root)]),
       env: test_environment, timeout: 180)
endif

if have_hip
  # ROCm 5 numbers the kinds of memory differently.
  test('hip-standin-interop-rocm5', gpu_test_interop, args: 'hip', timeout: 180,
       env: standins['hip']['environment'] + {'STANDIN_DEVICES': '2', 'STANDIN_RELEASE': '50221153'},
       depends: standins['hip']['libraries'])
  # ROCm 5.6 to 6.0 need the direction of a pitched copy.
  test('hip-standin-transfers-rocm5', gpu_test_transfers, args: 'hip', timeout: 180,
       env: standins['hip']['environment'] + {'STANDIN_DEVICES': '2', 'STANDIN_MEMORY': '3221225472',
                                              'STANDIN_RELEASE': '50731921'},
       depends: standins['hip']['libraries'])
  test('hip-standin-conformance-wave32', yoke_command, args: ['check', '--quick', 'hip:0'],
       env: standins['hip']['environment'] + {'STANDIN_ARCH': 'gfx1030'},
       depends: standins['hip']['libraries'], timeout: 600, suite: 'extended')
  test('hip-standin-conformance-apu', yoke_command, args: ['check', '--quick', 'hip:0'],
       env: standins['hip']['environment'] + {'STANDIN_APU': '1', 'STANDIN_RELEASE': '70051831'},
       depends: standins['hip']['libraries'], timeout: 600, suite: 'extended')

  # The real compilers, with no GPU.
  with_rocm6 = find_program('with_rocm6.sh')
  test('hip-native-code-rocm6', with_rocm6, args: [gpu_native_code, 'hip'], env: test_environment,
       timeout: 120, suite: 'extended')
  foreach architecture : ['gfx90a', 'gfx1030']
    test('hiprtc-conformance-' + architecture, yoke_command, env: test_environment, timeout: 300,
         args: ['build', '--target', 'hip:' + architecture, conformance_kernels], suite: 'extended')
  endforeach
  test('hiprtc-conformance-gfx942', with_rocm6, env: test_environment, timeout: 300,
       args: [yoke_command, 'build', '--target', 'hip:gfx942', conformance_kernels],
       suite: 'extended')
endif
