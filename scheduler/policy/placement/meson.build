sources += files(
  'cut.c',
  'lag.c',
  'offers.c',
  'patches.c',
  'shares.c',
  'step.c',
)
