test('reports', executable('reports', 'reports.c', c_args: strict, dependencies: test_dep), timeout: 60,
     env: test_environment + {'YOKE_SIM': meson.current_source_dir() / 'sim.json'})
