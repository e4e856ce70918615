sources += files('belief.c', 'candidates.c', 'class.c', 'duel.c', 'footing.c', 'model.c', 'rule.c',
                 'search.c', 'stored.c', 'timings.c', 'tuner.c', 'walk.c')
