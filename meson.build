project('yoke', 'c', version: '0.1.0', meson_version: '>=0.61',
        default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DYK_VERSION="@0@"'.format(meson.project_version()),
                      language: 'c')
strict = cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wno-sign-conversion',
                                    '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2',
                                    '-Wvla', '-Wundef', '-Wwrite-strings')
public_includes = include_directories('include')
includes = [public_includes, include_directories('.')]
math = cc.find_library('m')
threads = dependency('threads')
hwloc = dependency('hwloc')
jansson = dependency('jansson')
xxhash = dependency('libxxhash')

# embed.process('x.cl') makes x.cl.inc, for: static const char text[] = {#include "x.cl.inc"};
embed = generator(find_program('tools/embed.sh'), output: '@PLAINNAME@.inc',
                  arguments: ['@INPUT@', '@OUTPUT@'])

sources = []
dependencies = [math, threads, hwloc, jansson, xxhash, cc.find_library('dl', required: false)]
subdir('core')
subdir('backends')
subdir('scheduler')
subdir('algorithms')

# With its internal symbols, for the command and the tests.
internal = static_library('yoke-internal', sources, c_args: strict, dependencies: dependencies,
                          include_directories: includes, gnu_symbol_visibility: 'hidden', pic: true)
internal_dep = declare_dependency(link_with: internal, dependencies: dependencies,
                                  include_directories: includes)
libyoke = shared_library('yoke', link_whole: internal, dependencies: dependencies,
                         version: meson.project_version(), install: true)
yoke_dep = declare_dependency(link_with: libyoke, include_directories: public_includes)

subdir('bindings/mpi')
subdir('bindings/fortran')
subdir('cli')
if get_option('examples')
  subdir('examples')
endif
cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif
