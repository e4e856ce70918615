if 'level_zero' not in backends or not cc.has_header('CL/cl_icd.h')
  subdir_done()
endif

# The same driver twice, so that the loader has several.
ze_stand_in = shared_library('ze-stand-in', 'stand_in/devices.c', 'stand_in/events.c',
                             'stand_in/lists.c', 'stand_in/memory.c', 'stand_in/modules.c',
                             'stand_in/objects.c', 'stand_in/pages.c',
                             c_args: strict, dependencies: threads,
                             gnu_symbol_visibility: 'hidden')
ze_second = shared_library('ze-second-stand-in', dependencies: threads,
                           objects: ze_stand_in.extract_all_objects(recursive: false))
with_stand_in = find_program('with_stand_in.sh')

ze_tests = {}
foreach name : ['compiler', 'devices', 'launches', 'streams']
  ze_tests += {name: executable('level-zero-' + name, name + '.c', embed.process('kernels.cl'),
                                c_args: strict, dependencies: test_dep)}
endforeach

test('level-zero-compiler', ze_tests['compiler'], env: test_environment, depends: spirv_plugin,
     timeout: 120)
test('level-zero-device-code', ze_tests['compiler'], args: conformance_kernels, env: test_environment,
     suite: 'extended', timeout: 600)

test('level-zero-without-ocloc', find_program('without_ocloc.sh'), args: yoke_command,
     env: test_environment, timeout: 60)

ze_products = {'pvc': {}, 'dg2': {'STAND_IN_PRODUCT': 'dg2'}}
foreach loader, suite : {'debian': [], 'conda': ['extended']}
  test('level-zero-devices-' + loader, with_stand_in, args: [loader, ze_stand_in, ze_tests['devices']],
       env: test_environment + {'SECOND_STAND_IN': ze_second.full_path()}, depends: ze_second,
       suite: suite, timeout: 120)
  foreach product, settings : ze_products
    test('level-zero-streams-@0@-@1@'.format(product, loader), with_stand_in,
         args: [loader, ze_stand_in, ze_tests['streams']], env: test_environment + settings,
         suite: suite, timeout: 120)
  endforeach
endforeach

ze_with_pocl = test_environment + {'NEEDS_POCL': '1'}
test('level-zero-launches', with_stand_in, args: ['conda', ze_stand_in, ze_tests['launches']],
     env: ze_with_pocl, suite: 'extended', timeout: 600)
foreach product, settings : ze_products
  test('level-zero-conformance-' + product, with_stand_in,
       args: ['conda', ze_stand_in, conformance_test, '--all', 'level_zero:0'],
       env: ze_with_pocl + settings,
       suite: 'extended', timeout: 900)
endforeach
