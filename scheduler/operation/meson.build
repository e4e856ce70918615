sources += files(
  'accesses.c',
  'arguments.c',
  'copy.c',
  'footprint.c',
  'kernel.c',
  'launch.c',
  'operation.c',
  'remember.c',
  'validate.c',
)
