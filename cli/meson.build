cli_sources = []
foreach command : ['bind', 'build', 'cache', 'check']
  subdir(command)
endforeach
