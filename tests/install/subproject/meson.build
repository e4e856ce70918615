project('application', 'c')

executable('first_program', 'first_program.c', dependencies: dependency('yoke'))
