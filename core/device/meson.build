sources += files(
  'derive.c', 'device.c', 'explain.c', 'filter.c', 'identity.c', 'kinds.c', 'listing.c', 'opencl.c',
  'pci.c',
  'properties.c', 'ranking.c', 'selection.c', 'selector.c', 'target.c', 'target_fill.c',
  'target_json.c', 'target_language.c', 'target_load.c', 'target_merge.c', 'target_text.c',
  'target_types.c', 'toolchain.c',
)
