sources += files('library.c')
subdir('rtc')
