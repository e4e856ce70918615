if not opencl_loader.found() or is_disabler(clang)
  subdir_done()
endif
programs = executable('programs', 'expressions.c', 'generator.c', 'main.c', 'statements.c', 'types.c',
                      embed.process('prelude.cl'), c_args: strict, link_with: referee,
                      dependencies: [test_dep, opencl_loader])

program_places = {'here': [test_environment + {'YOKE_DEVICES': 'host;opencl:*;vulkan:*;cuda:*;hip:*'},
                           spirv_plugin]}
foreach name, standin : standins
  program_places += {name + '-standin': [standin['environment'] + {'YOKE_DEVICES': name + ':0'},
                                         standin['libraries']]}
endforeach
foreach name, place : program_places
  test('programs-' + name, programs, args: ['2', '3'], env: place[0], depends: [yoke_cc, place[1]],
       timeout: 300)
  test('programs-many-' + name, programs, args: ['4', '60'], env: place[0],
       depends: [yoke_cc, place[1]], timeout: 1800, suite: 'extended')
endforeach
if is_variable('ze_stand_in')
  test('programs-many-level-zero', with_stand_in, args: ['conda', ze_stand_in, programs, '2', '30'],
       env: ze_with_pocl + {'YOKE_DEVICES': 'level_zero:0'}, depends: [yoke_cc, spirv_plugin],
       timeout: 1800, suite: 'extended')
endif
