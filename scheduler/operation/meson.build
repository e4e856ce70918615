sources += files(
  'accesses.c',
  'arguments.c',
  'copy.c',
  'declared.c',
  'footprint.c',
  'guard.c',
  'kernel.c',
  'known.c',
  'launch.c',
  'operation.c',
  'remember.c',
  'validate.c',
)
