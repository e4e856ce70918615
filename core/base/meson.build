sources += files('affinity.c', 'array.c', 'attachments.c', 'cancel.c', 'draft.c', 'environment.c', 'error.c',
                 'file.c', 'nearest.c', 'options.c', 'process.c', 'types.c')
