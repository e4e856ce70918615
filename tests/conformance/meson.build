conformance_test = executable('conformance', 'conformance.c', c_args: strict, link_with: conformance,
                              dependencies: test_dep)
with_sim = test_environment + {'YOKE_SIM': meson.current_source_dir() / 'sim.json'}
test('conformance', conformance_test, env: with_sim, timeout: 600, priority: 10)
test('conformance-long', conformance_test, args: ['--long', 'host:0;opencl:*'], env: with_sim,
     timeout: 900, suite: 'extended')
test('exits', executable('exits', 'exits.c', c_args: strict, link_with: conformance,
                         dependencies: test_dep), env: with_sim, timeout: 120)

foreach name, standin : standins
  test('conformance-' + name + '-standin', conformance_test, args: name + ':0',
       env: standin['environment'], depends: standin['libraries'], timeout: 600)
endforeach
if 'cuda' in backends
  test('conformance-nvrtc', find_program('nvrtc.sh'), args: [yoke_command, conformance_kernels],
       env: test_environment, timeout: 300, suite: 'extended')
endif
