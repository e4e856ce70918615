subdir('sensors')

# The burn-in's loop again, on a clock of faults.c.
stepped_burn = static_library('stepped-burn', '../../../cli/bench/burn.c', dependencies: internal_dep,
  c_args: strict + ['-Dbench_burn_in=__wrap_bench_burn_in', '-Dyk_now_ns=stepped_now_ns'])

# The command again, with faults.c between it and the library.
faulty_yoke = executable('faulty_yoke', 'faults.c', c_args: strict, dependencies: internal_dep,
                         objects: yoke_command.extract_all_objects(recursive: false),
                         link_with: [stepped_burn, cli_frame, cli_libraries],
                         link_args: ['-Wl,--wrap=yoke_program_create,--wrap=yoke_time,--wrap=yoke_event_duration',
              '-Wl,--wrap=bench_burn_in'])
test('cli-bench', find_program('bench.sh'), protocol: 'tap', env: test_environment,
     depends: [yoke_command, faulty_yoke], timeout: 300)
test('cli-bench-burn-in', find_program('burn_in.sh'), protocol: 'tap', env: test_environment,
     depends: [faulty_yoke, sensor_standins], timeout: 300)
test('cli-bench-peaks', executable('peaks', 'peaks.c', c_args: strict, dependencies: test_dep))

if yoke_mpi_dep.found() and mpirun.found()
  test('cli-bench-job-report', executable('job_report', 'job_report.c', mpi_bench_report, c_args: strict,
                                          link_with: [bench_engine, cli_frame], dependencies: test_dep),
       timeout: 120)
  network = shared_module('network', 'network.c', name_prefix: '', dependencies: mpi.as_system(),
                          c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')
  test('cli-bench-job', find_program('job.sh'), args: mpirun.full_path(), protocol: 'tap',
       env: test_environment + mpirun_environment, depends: [yoke_mpi_command, network], timeout: 300)
endif
