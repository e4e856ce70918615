# The page describes a Yoke that has its compiler.
if not is_variable('llvm_dep')
  subdir_done()
endif
coming_from = executable('coming_from', 'coming_from.c', c_args: strict, dependencies: test_dep)
test('coming-from', coming_from, args: 'host;cuda;hip;level_zero;opencl;vulkan;sim;remote',
     env: with_sim + {'YOKE_REMOTE': '"@0@" serve'.format(yoke_command.full_path())},
     depends: yoke_command, timeout: 60)
foreach name, standin : standins
  test('coming-from-@0@-stand-in'.format(name), coming_from, args: name + ':0',
       env: standin['environment'], depends: standin['libraries'], timeout: 60)
endforeach
if is_variable('ze_stand_in')
  test('coming-from-level-zero-stand-in', with_stand_in, env: test_environment, timeout: 60,
       args: ['debian', ze_stand_in, coming_from, 'level_zero:0'])
endif
