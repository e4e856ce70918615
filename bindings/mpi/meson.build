# Sets yoke_mpi_dep, which is not found without MPI, and `mpirun` with `mpirun_environment`.
yoke_mpi_dep = dependency('', required: false)
mpirun = find_program('', required: false)
mpirun_environment = {
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe',
  'HWLOC_COMPONENTS': '-opencl,-gl', # MPI_Init would start every GPU driver for these.
}
# MPI libraries free little of what they allocate, and do so from plug-ins that they then unload.
if get_option('b_sanitize').contains('address')
  mpirun_environment += {'LSAN_OPTIONS': 'detect_leaks=0'}
elif get_option('b_sanitize') == 'thread'
  mpirun_environment += {'UCX_MEM_EVENTS': 'no'} # Its hooks on mmap crash in the sanitizer's.
endif
if get_option('mpi').disabled()
  subdir_done()
endif

if get_option('mpi_package') != ''
  mpi = dependency(get_option('mpi_package'))
elif cc.has_function('MPI_Init', prefix: '#include <mpi.h>') # CC is a wrapper, as on a Cray.
  mpi = declare_dependency()
else
  mpi = dependency('mpi', language: 'c', required: false)
  if not mpi.found()
    mpi = dependency('mpich', required: get_option('mpi'))
  endif
endif
if not mpi.found()
  subdir_done()
endif

# Debian installs several, each with a launcher of its own name.
mpi_is_open_mpi = cc.has_header_symbol('mpi.h', 'OPEN_MPI', dependencies: mpi)
mpirun = find_program(mpi_is_open_mpi ? 'mpirun.openmpi' : 'mpirun.mpich', 'mpirun', required: false)

yoke_mpi_includes = include_directories('include')
yoke_mpi_sources = files('agree.c', 'awareness.c', 'background.c', 'bind.c', 'channels.c',
                         'checkpoint.c', 'context.c', 'exchange.c', 'failure.c', 'gather.c',
                         'job.c', 'merge.c', 'operation.c', 'program.c', 'progress.c', 'reduce.c',
                         'reduction.c', 'request.c', 'roll_call.c', 'submit.c', 'targets.c',
                         'traffic.c', 'votes.c', '../../core/base/array.c',
                         '../../core/base/environment.c', '../../core/base/options.c')
yoke_mpi_needs = [yoke_dep, threads, xxhash, cc.find_library('dl', required: false)]
libyoke_mpi = shared_library('yoke-mpi', yoke_mpi_sources, c_args: strict,
                             include_directories: [includes, yoke_mpi_includes],
                             dependencies: yoke_mpi_needs + [mpi.as_system()],
                             gnu_symbol_visibility: 'hidden', link_depends: version_script,
                             link_args: '-Wl,--version-script=' + version_script,
                             version: meson.project_version(), install: true)
yoke_mpi_dep = declare_dependency(link_with: libyoke_mpi, include_directories: yoke_mpi_includes,
                                  dependencies: [yoke_dep, mpi.as_system()])
meson.override_dependency('yoke-mpi', yoke_mpi_dep)

install_headers('include/yoke/mpi.h', subdir: 'yoke')
import('pkgconfig').generate(name: 'yoke-mpi', libraries: ['-L${libdir}', '-lyoke-mpi', mpi],
                             requires: 'yoke', description: 'Yoke over MPI')
