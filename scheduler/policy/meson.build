subdir('placement')
subdir('steps')
subdir('tuning')
