if is_disabler(clang)
  subdir_done()
endif
test('compiler-helper',
     executable('test-helper', 'helper.c', c_args: strict, dependencies: test_dep),
     args: yoke_cc, env: test_environment, timeout: 120)

test('compiler-lines', find_program('lines.sh'), env: test_environment, depends: yoke_cc,
     args: executable('run-file', 'run_file.c', c_args: strict, dependencies: test_dep),
     timeout: 120)

if have_cuda
  # Each pretends to be one release of NVRTC, and fails whatever it is given.
  releases = []
  foreach major, capabilities : {'11': '70,80,90', '12': '70,80,90,100', '13': '80,90,100,900'}
    releases += shared_module('nvrtc-' + major, 'false_nvrtc.c',
                              c_args: ['-DMAJOR=' + major, '-DCAPABILITIES=' + capabilities])
  endforeach
  test('compiler-nvrtc-choice', find_program('nvrtc_choice.sh'), args: releases,
       env: test_environment, depends: [yoke_command, yoke_cc], timeout: 120)
endif
