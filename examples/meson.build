executable('first_program', 'first_program/first_program.c', c_args: strict, dependencies: yoke_dep)
subdir('fortran')
subdir('clblast')

stb = dependency('stb', required: false)
if not stb.found()
  message('The examples that draw pictures are left out: they need stb (libstb-dev).')
  subdir_done()
endif
example_common = static_library('example', 'common/example.c', c_args: strict, dependencies: stb)
example_dep = declare_dependency(link_with: example_common, dependencies: [stb, math],
                                 include_directories: include_directories('common'))
subdir('heat')
subdir('heat_mpi')
subdir('lattice')
subdir('cholesky')
subdir('sph')
