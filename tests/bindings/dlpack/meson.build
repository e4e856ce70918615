if has_dlpack
  test('dlpack',
       executable('test_dlpack', 'test_dlpack.c', c_args: strict, dependencies: test_dep),
       env: test_environment + {'YOKE_SIM': meson.project_source_root() / 'examples/sim/eight_gpus.json'},
       timeout: 30)
endif
