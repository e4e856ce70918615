yoke_opencl_dep = dependency('', required: false)
if 'opencl' not in backends
  subdir_done()
endif

yoke_opencl_includes = include_directories('include')
yoke_opencl_sources = files('../../core/base/array.c', '../../core/base/environment.c')
foreach name : ['absent', 'binary', 'build', 'callback', 'command', 'context', 'device',
                'device_info', 'dispatch', 'entry', 'event', 'kernel', 'kernel_info', 'launch',
                'map', 'marker', 'memory', 'object', 'owed', 'platform', 'program', 'queue',
                'share', 'submit', 'transfer', 'vendors']
  yoke_opencl_sources += files(name + '.c')
endforeach

# The loader opens it by its path, so it must find libyoke by itself. It has threads and an exit
# handler, so it is never unloaded.
yoke_opencl_symbols = meson.current_source_dir() / 'symbols.map'
libyoke_opencl = shared_library('yoke-opencl', yoke_opencl_sources, c_args: strict,
                                include_directories: [includes, yoke_opencl_includes],
                                dependencies: [yoke_dep, threads], gnu_symbol_visibility: 'hidden',
                                link_args: ['-Wl,--version-script=' + yoke_opencl_symbols,
                                            '-Wl,-Bsymbolic', '-Wl,-z,nodelete'],
                                link_depends: yoke_opencl_symbols, install_rpath: '$ORIGIN',
                                version: meson.project_version(), install: true)
yoke_opencl_dep = declare_dependency(link_with: libyoke_opencl, dependencies: yoke_dep,
                                     include_directories: yoke_opencl_includes)
meson.override_dependency('yoke-opencl', yoke_opencl_dep)

install_headers('include/yoke/opencl.h', subdir: 'yoke')
import('pkgconfig').generate(name: 'yoke-opencl', requires: 'yoke',
                             libraries: ['-lOpenCL', '-L${libdir}', '-lyoke-opencl'],
                             description: 'Yoke\'s queues and buffers as OpenCL\'s')

# Not in /etc/OpenCL/vendors: installing Yoke must not change other programs' platforms.
configure_file(input: 'yoke.icd.in', output: 'yoke.icd', install_dir: get_option('datadir') / 'yoke',
               configuration: {
                 'LIBRARIES': get_option('prefix') / get_option('libdir'),
                 'MAJOR': meson.project_version().split('.')[0],
               })
