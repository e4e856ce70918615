sources += files(
  'buffer.c',
  'coherence.c',
  'limits.c',
  'pointer.c',
  'pool.c',
  'ranges.c',
  'refs.c',
  'replica.c',
  'residency.c',
  'staging.c',
  'transfer.c',
)
