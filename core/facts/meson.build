sources += files('apart.c', 'bytes.c', 'check.c', 'evaluate.c', 'explore.c', 'facts.c',
                 'footprint.c', 'intervals.c', 'linear.c', 'stored.c')
