sources += files(
  'cut.c',
  'offers.c',
  'patches.c',
  'shares.c',
  'step.c',
)
