if not opencl_loader.found() or is_disabler(clang)
  subdir_done()
endif
programs = executable('programs', 'expressions.c', 'generator.c', 'main.c', 'statements.c', 'types.c',
                      embed.process('prelude.cl'), c_args: strict, link_with: referee,
                      dependencies: [test_dep, opencl_loader])

test('programs-host', programs, args: ['2', '4'], env: test_environment + {'YOKE_DEVICES': 'host'},
     depends: yoke_cc, timeout: 300)
test('programs-here', programs, args: ['6', '10'], depends: [yoke_cc, spirv_plugin],
     env: test_environment + {'YOKE_DEVICES': 'host;opencl:*;vulkan:*;cuda:*;hip:*'},
     timeout: 600, suite: 'extended')
foreach name, standin : standins
  test('programs-' + name + '-standin', programs, args: ['2', '4'],
       env: standin['environment'] + {'YOKE_DEVICES': name + ':0'},
       depends: [yoke_cc, standin['libraries']], timeout: 600, suite: 'extended')
endforeach
if is_variable('ze_stand_in')
  test('programs-level-zero', with_stand_in, args: ['conda', ze_stand_in, programs, '2', '3'],
       env: ze_with_pocl + {'YOKE_DEVICES': 'level_zero:0'}, depends: [yoke_cc, spirv_plugin],
       timeout: 600, suite: 'extended')
endif
