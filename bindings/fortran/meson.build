# Sets yoke_fortran_dep and yoke_mpi_fortran_dep, which are not found if they are not built.
yoke_fortran_dep = dependency('', required: false)
yoke_mpi_fortran_dep = yoke_fortran_dep

# A .mod file suits one compiler only, so the source is installed too, joined in the order of use.
fortran_sources = files('constants.f90', 'types.f90', 'support.f90', 'values.f90', 'devices.f90',
                        'programs.f90', 'memory.f90', 'commands.f90', 'algorithms.f90', 'job.f90',
                        'api.f90')
joined_fortran = custom_target('yoke.f90', input: fortran_sources, output: 'yoke.f90',
                               command: ['cat', '@INPUT@'], capture: true, install: true,
                               install_dir: get_option('includedir') / 'yoke')
install_data('mpi.f90', rename: 'yoke_mpi.f90', install_dir: get_option('includedir') / 'yoke')

if not add_languages('fortran', required: get_option('fortran'), native: false)
  subdir_done()
endif
fortran = meson.get_compiler('fortran')
fortran_strict = fortran.get_supported_arguments('-std=f2018', '-Wno-compare-reals')
module_folder = get_option('libdir') / 'yoke/fortran'

fortran_libraries = {'yoke': fortran_sources}
if yoke_mpi_dep.found()
  fortran_libraries += {'yoke_mpi': files('mpi.f90')}
endif
foreach module, module_sources : fortran_libraries
  c_name = module.replace('_', '-')
  below = module == 'yoke' ? [yoke_dep] : [yoke_fortran_dep, declare_dependency(link_with: libyoke_mpi)]
  library = static_library(c_name + '-fortran', module_sources, fortran_args: fortran_strict,
                           dependencies: below, pic: true, install: true)
  custom_target(module + '.mod', input: library, output: module + '.mod', install: true,
                command: ['cp', '@INPUT@.p' / module + '.mod', '@OUTPUT@'],
                install_dir: module_folder)
  set_variable(module + '_fortran_dep', declare_dependency(link_with: library, dependencies: below))
  import('pkgconfig').generate(name: c_name + '-fortran', description: 'The Fortran module ' + module,
                               libraries: ['-L${libdir}', '-l@0@-fortran'.format(c_name)],
                               requires: module == 'yoke' ? 'yoke' : ['yoke-fortran', 'yoke-mpi'],
                               extra_cflags: '-I${libdir}/yoke/fortran')
endforeach
