sources += files('apart.c', 'bytes.c', 'check.c', 'evaluate.c', 'explain.c', 'explore.c',
                 'facts.c', 'footprint.c', 'intervals.c', 'linear.c', 'print.c', 'stored.c')
