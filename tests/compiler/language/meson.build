trial = static_library('language-trial', 'trial.c', c_args: strict, dependencies: test_dep)
language_tests = {}
foreach name : ['features', 'realistic', 'sources']
  language_tests += {name: executable(name, name + '.c', c_args: strict, link_with: trial,
                                      dependencies: test_dep)}
endforeach

# The differential tests call PoCL themselves.
opencl_loader = dependency('OpenCL', required: false)
if opencl_loader.found()
  referee = static_library('language-referee', 'referee.c', 'batch.c', c_args: strict,
                           link_with: trial, dependencies: [test_dep, opencl_loader])
  foreach name : ['traps', 'built_ins', 'expressions']
    language_tests += {name: executable(name, name + '.c', c_args: strict, link_with: referee,
                                        dependencies: [test_dep, opencl_loader])}
  endforeach
endif

foreach name, program : language_tests
  test('language-' + name, program, env: test_environment, depends: yoke_cc, timeout: 900)
endforeach

float_mode = executable('float_mode', 'float_mode.c', c_args: strict, link_with: trial,
                        dependencies: test_dep)
test('language-float-mode', float_mode, depends: [yoke_cc, spirv_plugin], timeout: 120,
     env: test_environment + {'YOKE_DEVICES': 'host;opencl:*;vulkan:*;cuda:*;hip:*'})

# Every function on a scalar and a wide vector, many more expressions, and the other compilers.
if opencl_loader.found()
  test('language-built_ins-all', language_tests['built_ins'], args: 'all', env: test_environment,
       timeout: 1800, suite: 'extended')
  test('language-expressions-many', language_tests['expressions'], args: ['2', '400'],
       env: test_environment, timeout: 1800, suite: 'extended')
endif
if opencl_loader.found() and 'vulkan' in backends and not spirv_plugin_missing
  test('language-traps-vulkan', language_tests['traps'], depends: [yoke_cc, spirv_plugin],
       env: test_environment + {'YOKE_DEVICES': 'vulkan:*'}, timeout: 600, suite: 'extended')
endif
foreach name, program : language_tests
  if 'hip' in backends
    test('language-' + name + '-hiprtc', program, timeout: 900, suite: 'extended',
         env: test_environment + {'YOKE_TEST_HIPRTC': '1', 'YOKE_DEVICES': 'host'})
  endif
endforeach
