subdir('standin')
