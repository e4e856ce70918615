sources += files('joint.c')
