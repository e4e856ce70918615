sources += files('contest.c', 'forecast.c', 'period.c', 'verdicts.c')
