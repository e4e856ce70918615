subdir('placement')
subdir('tuning')
