# Headers, and the files through which other build systems find the installed library.
install_subdir(meson.project_source_root() / 'include/yoke', install_dir: get_option('includedir'))

static_libraries = ['hwloc', 'jansson', 'xxhash', 'm', 'dl', 'pthread']
static_flags = []
foreach name : static_libraries
  static_flags += '-l' + name
endforeach

# Spelled out, so that a program needs none of Yoke's dependencies' own .pc files.
import('pkgconfig').generate(name: 'yoke', libraries: ['-L${libdir}', '-lyoke'],
                             libraries_private: static_flags,
                             description: 'One queue for every device in a node')

headers_from_libraries = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('includedir'), check: true).stdout().strip()
foreach name : ['yoke-config.cmake', 'yoke-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
                 install_dir: get_option('libdir') / 'cmake/yoke',
                 configuration: {
                   'VERSION': meson.project_version(),
                   'HEADERS_FROM_LIBRARIES': headers_from_libraries,
                   'STATIC_LIBRARIES': ';'.join(static_libraries),
                 })
endforeach
