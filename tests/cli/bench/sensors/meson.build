# They define the vendors' functions, for which no header here has prototypes.
sensor_standins = [shared_library('nvidia-ml', 'nvml.c', name_suffix: 'so.1'),
                   shared_library('rocm_smi64', 'rocm_smi.c', name_suffix: 'so.1')]
if 'level_zero' in backends
  sensor_standins += shared_library('ze_loader', 'sysman.c', name_suffix: 'so.1')
endif
