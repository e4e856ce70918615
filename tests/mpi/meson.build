if not yoke_mpi_dep.found() or not mpirun.found()
  subdir_done()
endif

# MPI libraries share no ABI, so libyoke-mpi is built a second time for the other one.
mpi_flavours = [{'name': mpi_is_open_mpi ? 'open_mpi' : 'mpich', 'dependency': yoke_mpi_dep,
                 'mpirun': mpirun, 'suite': ['']}]
other_mpi = dependency(mpi_is_open_mpi ? 'mpich' : 'ompi-c', required: false)
other_mpirun = find_program(mpi_is_open_mpi ? 'mpirun.mpich' : 'mpirun.openmpi', required: false)
if other_mpi.found() and other_mpirun.found()
  other_library = static_library('yoke-other-mpi', yoke_mpi_sources, c_args: strict,
                                 include_directories: [includes, yoke_mpi_includes],
                                 dependencies: yoke_mpi_needs + [other_mpi.as_system()])
  mpi_flavours += {
    'name': mpi_is_open_mpi ? 'mpich' : 'open_mpi',
    'dependency': declare_dependency(link_with: other_library, include_directories: yoke_mpi_includes,
                                     dependencies: [yoke_dep, other_mpi.as_system()]),
    'mpirun': other_mpirun,
    'suite': ['extended'],
  }
endif

model_folder = '../scheduler/command'
foreach flavour : mpi_flavours
  programs = {}
  foreach name : ['operations', 'collectives', 'patterns', 'job', 'job_failures']
    programs += {name: executable(
      'test_@0@_@1@'.format(flavour['name'], name), 'test_' + name + '.c',
      c_args: strict + ['-DTEST_FOLDER="@0@"'.format(meson.current_source_dir())],
      include_directories: includes, dependencies: [flavour['dependency'], cmocka, threads, math])}
  endforeach
  foreach name : ['operations', 'collectives']
    test(flavour['name'] + '_' + name, flavour['mpirun'], args: ['-n', '4', programs[name]],
         env: test_environment + mpirun_environment, suite: flavour['suite'], timeout: 180)
  endforeach
  foreach name : ['job', 'job_failures']
    test(flavour['name'] + '_' + name, flavour['mpirun'], args: ['-n', '3', programs[name]],
         env: test_environment + mpirun_environment, suite: flavour['suite'], timeout: 180)
  endforeach
  test(flavour['name'] + '_job_algorithms', flavour['mpirun'], suite: 'extended', timeout: 300,
       args: ['-n', '3', programs['job'], 'algorithms'], env: test_environment + mpirun_environment)
  test(flavour['name'] + '_job_silence', flavour['mpirun'], suite: 'extended', timeout: 60,
       args: ['-n', '3', programs['job_failures'], 'silence'], env: test_environment + mpirun_environment)
  job_model = executable('test_@0@_job_model'.format(flavour['name']), 'test_job_model.c',
                         model_folder / 'model.c', model_folder / 'program.c', model_folder / 'replays.c',
                         embed.process(model_folder / 'mix.cl'), include_directories: includes,
                         c_args: strict + ['-DTEST_FOLDER="@0@"'.format(meson.current_source_dir())],
                         dependencies: [flavour['dependency'], cmocka])
  foreach ranks : ['1', '2', '3', '4', '5']
    test('@0@_job_model_@1@'.format(flavour['name'], ranks), flavour['mpirun'],
         args: ['-n', ranks, job_model],
         env: test_environment + mpirun_environment + (ranks == '4' ? {'MODEL_THREAD_MULTIPLE': '1'} : {}),
         suite: ranks == '3' ? flavour['suite'] : ['extended'], timeout: 300)
  endforeach
  foreach mode : ['funneled', 'multiple', 'warnings']
    test(flavour['name'] + '_patterns_' + mode, flavour['mpirun'],
         args: ['-n', '2', programs['patterns'], mode], env: test_environment + mpirun_environment,
         suite: mode == 'warnings' ? ['extended'] : flavour['suite'], timeout: 600)
  endforeach
  if is_variable('heat_mpi_sources') and 'cuda' in standins
    solver = executable('heat_' + flavour['name'], heat_mpi_sources, c_args: strict,
                        dependencies: [heat_dep, flavour['dependency']])
    test(flavour['name'] + '_heat', find_program('heat.sh'),
         args: [flavour['mpirun'].full_path(), solver, yoke_command],
         env: standins['cuda']['environment'] + mpirun_environment,
         depends: standins['cuda']['libraries'], suite: flavour['suite'], timeout: 300)
  endif
endforeach

if is_variable('heat_job')
  test('job_examples', find_program('examples.sh'), env: test_environment + mpirun_environment,
       args: [mpirun.full_path(), heat, heat_job, lattice, lattice_job], timeout: 180)
endif

if 'cuda' in standins
  test('mpi_awareness', mpirun, env: standins['cuda']['environment'] + mpirun_environment,
       args: ['-n', '1',
              executable('test_awareness', 'test_awareness.c', export_dynamic: true,
                         c_args: strict + ['-DTEST_FOLDER="@0@"'.format(meson.current_source_dir())],
                         include_directories: includes, dependencies: [yoke_mpi_dep, cmocka])],
       depends: standins['cuda']['libraries'], timeout: 60)
endif
