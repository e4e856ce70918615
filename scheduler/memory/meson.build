sources += files(
  'allocation.c',
  'buffer.c',
  'coherence.c',
  'eviction.c',
  'intervals.c',
  'pool.c',
  'replica.c',
  'usage.c',
)
