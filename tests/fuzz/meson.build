# Only in a build with clang and -Dc_args=-fsanitize=fuzzer-no-link, as ./dev fuzz makes.
if '-fsanitize=fuzzer-no-link' not in get_option('c_args')
  subdir_done()
endif
fuzzers = []
foreach name : ['address', 'command', 'entry', 'facts', 'source', 'launcher', 'selector', 'topology'] + (spirv_found ? ['spirv'] : [])
  fuzzers += executable(name, name + '.c', c_args: strict, link_args: '-fsanitize=fuzzer',
                        dependencies: internal_dep)
endforeach
# The audit's own files but the two that need MPI and drivers.
audit_files = []
foreach name : ['cures', 'faults', 'job', 'oddities', 'table']
  audit_files += '../../cli/mpi/audit/@0@.c'.format(name)
endforeach
fuzzers += executable('audit', 'audit.c', audit_files, c_args: strict, link_with: cli_frame,
                      link_args: '-fsanitize=fuzzer', dependencies: internal_dep)
fuzzers += executable('server', 'server.c', c_args: strict, link_with: [server, mock_devices],
                      link_args: '-fsanitize=fuzzer', dependencies: internal_dep)
fuzzers += executable('client', 'client.c', c_args: strict, dependencies: internal_dep,
                      link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=yk_remote_command_start'])
alias_target('fuzzers', fuzzers)
