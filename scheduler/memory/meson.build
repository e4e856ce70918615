sources += files(
  'allocation.c',
  'buffer.c',
  'coherence.c',
  'eviction.c',
  'intervals.c',
  'pages.c',
  'pool.c',
  'replica.c',
  'usage.c',
)
