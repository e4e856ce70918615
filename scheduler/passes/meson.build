sources += files(
  'compare.c',
  'lower.c',
  'nest.c',
  'passes.c',
  'promises.c',
  'relay.c',
  'split.c',
)
