sources += files('nvml.c', 'peaks.c', 'rocm_smi.c', 'sensors.c')
if 'level_zero' in backends
  sources += files('sysman.c')
endif
