sources += files('conditions.c', 'joint.c')
