sources += files('rtc.c')
