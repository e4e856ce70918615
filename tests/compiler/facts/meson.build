if is_disabler(clang)
  subdir_done()
endif
facts_trial = declare_dependency(
  link_with: static_library('facts-trial', 'trial.c', embed.process('trial.cl'), c_args: strict,
                            dependencies: test_dep),
  dependencies: test_dep)
foreach name : ['generated', 'shapes']
  test('facts-' + name, executable('test-facts-' + name, name + '.c', c_args: strict,
                                   dependencies: facts_trial),
       env: test_environment, depends: yoke_cc, timeout: 120)
endforeach
