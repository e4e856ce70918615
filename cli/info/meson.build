cli_sources += files('guard.c', 'info.c', 'info_json.c', 'info_table.c', 'survey.c')
cli_commands += 'info'
