sources += files('contest.c', 'period.c', 'verdicts.c')
