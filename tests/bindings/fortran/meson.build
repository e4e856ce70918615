if not yoke_fortran_dep.found()
  subdir_done()
endif

fortran_environment = test_environment + {
  'YOKE_SIM': meson.project_source_root() / 'tests/mpi/four_gpus.json',
}
fortran_checks = static_library('fortran-checks', 'checks.f90', fortran_args: fortran_strict,
                                dependencies: yoke_fortran_dep)
test('fortran_module',
     executable('test_fortran', 'test_module.f90', fortran_args: fortran_strict,
                link_with: fortran_checks, dependencies: yoke_fortran_dep),
     env: fortran_environment, timeout: 120)
if is_variable('fortran_example')
  test('example-fortran', fortran_example, env: test_environment, timeout: 60)
endif

if not yoke_mpi_dep.found()
  subdir_done()
endif

layout_programs = []
foreach language, suffix : {'c': 'c', 'fortran': 'f90'}
  text = custom_target(input: ['layout.awk', joined_fortran], output: 'layout.' + suffix, capture: true,
                       command: ['awk', '-v', 'language=' + language, '-f', '@INPUT@'])
  layout_programs += executable('layout_' + language, text,
                                dependencies: language == 'c' ? yoke_mpi_dep : yoke_fortran_dep)
endforeach
test('fortran_layout', find_program('layout.sh'),
     args: [layout_programs, joined_fortran, fortran.cmd_array()], env: test_environment, timeout: 60)

# Only Open MPI's wrapper tells Meson where its Fortran modules are.
mpi_fortran = dependency('mpi', language: 'fortran', method: 'config-tool', required: false)
if mpi_is_open_mpi and mpi_fortran.found() and mpirun.found()
  test('fortran_mpi', mpirun,
       args: ['-n', '4', executable('test_fortran_mpi', 'test_mpi.f90', fortran_args: fortran_strict,
                                    link_with: fortran_checks,
                                    dependencies: [yoke_mpi_fortran_dep, mpi_fortran])],
       env: fortran_environment + mpirun_environment, timeout: 120)
endif
