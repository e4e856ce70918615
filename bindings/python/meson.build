# The Python package. Its folder is flat: the modules, the extension, and Yoke's own libraries and
# programs, each of which looks for the others beside itself. Sets `python_package` if it is built.
python_wanted = get_option('python').disable_auto_if(meson.is_subproject())
python = import('python').find_installation(required: python_wanted)
if not python.found()
  subdir_done()
endif
python_headers = python.get_path('include')
if python_wanted.require(python.language_version().version_compare('>=3.10') and
                         import('fs').exists(python_headers / 'Python.h'),
                         error_message: 'the package needs Python 3.10 or later, with its headers (python3-dev)').disabled()
  subdir_done()
endif

python_folder = python.get_install_dir(pure: false) / 'yoke'
python_extension = shared_module(
  '_native.abi3', files('native/calls.c', 'native/launch.c', 'native/module.c', 'native/tensor.c'),
  name_prefix: '', c_args: [strict, '-isystem', python_headers], dependencies: yoke_dep,
  include_directories: includes, gnu_symbol_visibility: 'hidden',
  build_rpath: get_option('wheel') ? '' : '$ORIGIN', install: get_option('wheel'),
  install_dir: python_folder, install_tag: 'python-runtime')

# By the name that each is looked for.
major = meson.project_version().split('.')[0]
python_parts = {'libyoke.so.' + major: libyoke, 'yoke': yoke_command}
foreach variable, name : {
  'libyoke_mpi': 'libyoke-mpi.so.' + major,
  'libyoke_opencl': 'libyoke-opencl.so.' + major,
  'spirv_plugin': 'libyoke-spirv-@0@.so'.format(meson.project_version()),
  'yoke_mpi_command': 'yoke-mpi',
}
  if is_variable(variable)
    python_parts += {name: get_variable(variable)}
  endif
endforeach
if get_option('wheel')
  subdir('wheel')
  subdir_done()
endif

# In the build, the package is a folder of links, for PYTHONPATH.
python_links = ['_native.abi3.so', python_extension]
foreach name, part : python_parts
  python_links += [name, part]
endforeach
python_path = meson.current_build_dir()
python_package = custom_target(
  'python', output: 'package.stamp', depends: yoke_cc, build_by_default: true,
  build_always_stale: true,
  command: [find_program('link.sh'), meson.current_source_dir() / 'yoke', python_path / 'yoke',
            python_links])
