sources += files(
  'check.c',
  'nest.c',
  'passes.c',
  'relay.c',
  'split.c',
)
