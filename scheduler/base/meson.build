sources += files(
  'failure.c',
  'scheduler.c',
  'tree.c',
)
