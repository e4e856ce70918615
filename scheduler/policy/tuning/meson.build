sources += files('candidates.c', 'model.c', 'rule.c', 'search.c', 'stored.c', 'timings.c', 'tuner.c')
