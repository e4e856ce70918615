sources += files(
  'compare.c',
  'early.c',
  'fuse.c',
  'fused.c',
  'lower.c',
  'merge.c',
  'nest.c',
  'passes.c',
  'promises.c',
  'relay.c',
  'rewrite.c',
  'split.c',
)
