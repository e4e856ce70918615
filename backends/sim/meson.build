backends += 'sim'
sources += files('backend.c', 'description.c')
