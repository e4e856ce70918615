sources += files(
  'dag.c',
  'nest.c',
)
