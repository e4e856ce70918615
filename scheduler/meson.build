subdir('binding')
subdir('command')
subdir('memory')
subdir('policy')
