if yoke_fortran_dep.found()
  fortran_example = executable('string_wave', 'string_wave.f90', fortran_args: fortran_strict,
                               dependencies: yoke_fortran_dep)
endif
