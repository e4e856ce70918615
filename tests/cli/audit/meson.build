if not is_variable('yoke_mpi_command') or not mpirun.found() or 'cuda' not in standins
  subdir_done()
endif

audit_environment = standins['cuda']['environment'] + mpirun_environment
node_name = shared_module('node_name', 'node_name.c', c_args: strict)
audit_commands = [yoke_mpi_command]
if mpi_flavours.length() > 1
  audit_commands += executable('yoke-other-mpi', mpi_cli_sources, yoke_mpi_sources, c_args: strict,
                               link_with: [cli_frame, bench_engine],
                               include_directories: yoke_mpi_includes,
                               dependencies: [internal_dep, other_mpi.as_system()])
endif

foreach index : range(mpi_flavours.length())
  flavour = mpi_flavours[index]
  test(flavour['name'] + '_audit', find_program('audit.sh'), protocol: 'tap',
       args: [flavour['mpirun'].full_path(), audit_commands[index], yoke_command, node_name.full_path()],
       env: audit_environment, depends: [node_name] + standins['cuda']['libraries'],
       suite: flavour['suite'], timeout: 300)
endforeach

test('slurm', find_program('slurm.sh'), protocol: 'tap', args: [yoke_command, yoke_mpi_command],
     env: audit_environment, depends: standins['cuda']['libraries'], suite: 'extended', timeout: 400)
