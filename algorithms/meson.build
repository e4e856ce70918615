sources += files('job.c', 'library.c', 'plan.c', 'reduce.c', 'scan.c', 'select.c', 'sort.c')
sources += embed.process('kernels/group.cl', 'kernels/operation.cl', 'kernels/reduce.cl',
                         'kernels/scan.cl', 'kernels/scan_once.cl',
                         'kernels/select.cl', 'kernels/sort.cl')
