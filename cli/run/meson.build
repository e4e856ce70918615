if not yoke_opencl_dep.found()
  subdir_done()
endif
cli_sources += files('run.c')
cli_commands += 'run'

run_places = configuration_data()
run_places.set_quoted('DRIVER_FILE', 'libyoke-opencl.so.' + meson.project_version().split('.')[0])
run_places.set_quoted('INSTALLED_LIBRARIES', get_option('prefix') / get_option('libdir'))
run_places.set_quoted('LIBRARIES_FROM_PROGRAMS',
                      run_command(relative_path, get_option('prefix') / get_option('bindir'),
                                  get_option('prefix') / get_option('libdir'),
                                  check: true).stdout().strip())
configure_file(output: 'places.h', configuration: run_places)
