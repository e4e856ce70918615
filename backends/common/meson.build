sources += files('library.c')
subdir('rtc')
subdir('gpu')
subdir('spirv')
