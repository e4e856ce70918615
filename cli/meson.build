# A folder adds its files to `cli_sources`, and its name to `cli_commands`.
cli_sources = files('main.c')
cli_libraries = []
cli_commands = []
foreach command : ['info', 'check', 'bench', 'bind', 'run', 'serve', 'build', 'cache', 'env']
  subdir(command)
endforeach

command_list = ''
foreach command : cli_commands
  command_list += ' X(@0@)'.format(command)
endforeach
configure_file(output: 'commands.h', configuration: {'CLI_COMMANDS(X)': command_list})

cli_frame = static_library('cli-frame', 'cli.c', 'dispatch.c', 'help.c', c_args: strict,
                           dependencies: internal_dep)
yoke_command = executable('yoke', cli_sources, c_args: strict, dependencies: internal_dep,
                          link_with: [cli_frame, cli_libraries], install: true)
install_man('yoke.1')

if yoke_mpi_dep.found()
  subdir('mpi')
endif
