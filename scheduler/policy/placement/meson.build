sources += files('offers.c', 'shares.c')
