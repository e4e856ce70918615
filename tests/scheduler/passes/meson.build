if is_disabler(clang)
  subdir_done()
endif
rig = static_library('test-passes-rig', 'rig.c', embed.process('kernels.cl'), dependencies: test_dep)
rewrites_model = executable('rewrites-model', 'model.c', link_with: rig, dependencies: test_dep)
rewrites_steps = executable('rewrites-steps', 'steps.c', link_with: rig, dependencies: test_dep)

foreach name, selector : {'host': 'host', 'gpu': 'cuda:*;hip:*'}
  test('rewrites-model-' + name, rewrites_model, args: [selector, '0', '10'], depends: yoke_cc,
       env: test_environment, timeout: 300)
  test('rewrites-steps-' + name, rewrites_steps, args: selector, depends: yoke_cc,
       env: test_environment, timeout: 300)
endforeach
test('rewrites-model-host-more', rewrites_model, args: ['host', '10', '70'], depends: yoke_cc,
     env: test_environment, timeout: 900, suite: 'extended')
if 'cuda' in standins
  test('rewrites-model-cuda-stand-in', rewrites_model, args: ['cuda:0', '4', '8'],
       env: standins['cuda']['environment'], depends: [yoke_cc, standins['cuda']['libraries']],
       timeout: 900, suite: 'extended')
  # The stand-in is ahead of the host only while its launches are brief. So their time is fixed, and
  # the timings that other tests have measured are kept out.
  brief_launches = {'STANDIN_LAUNCH_US': '5', 'YOKE_CACHE_DIR': meson.current_build_dir() / 'cache'}
  test('rewrites-steps-cuda-stand-in', rewrites_steps, args: 'cuda:0',
       env: standins['cuda']['environment'] + brief_launches,
       depends: [yoke_cc, standins['cuda']['libraries']],
       timeout: 300, suite: 'extended')
endif

test('rewrites-policy', executable('rewrites-policy', 'policy.c', dependencies: test_dep),
     env: test_environment, timeout: 60)
