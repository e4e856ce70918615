project('yoke', 'c', version: '0.2.0', meson_version: '>=0.61',
        default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DYK_VERSION="@0@"'.format(meson.project_version()),
                      language: 'c')
if get_option('wheel') # All of a wheel's libraries and programs lie in one folder.
  add_project_link_arguments('-Wl,-rpath,$ORIGIN', language: 'c')
endif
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

sources = files('runtime.c')
dependencies = [math, threads, hwloc, jansson, xxhash, cc.find_library('dl', required: false)]
subdir('core')
subdir('backends')
subdir('scheduler')
subdir('algorithms')
subdir('bindings/dlpack')

# With its internal symbols, for the command and the tests.
internal = static_library('yoke-internal', sources, c_args: strict, dependencies: dependencies,
                          include_directories: includes, gnu_symbol_visibility: 'hidden', pic: true)
internal_dep = declare_dependency(link_with: internal, dependencies: dependencies,
                                  include_directories: includes)
version_script = meson.current_source_dir() / 'tools/install/yoke.map'
libyoke = shared_library('yoke', link_whole: internal, dependencies: dependencies,
                         link_args: '-Wl,--version-script=' + version_script,
                         link_depends: version_script, version: meson.project_version(),
                         install: true)
yoke_dep = declare_dependency(link_with: libyoke, include_directories: public_includes)

prelinked = custom_target('prelinked', input: internal, output: 'yoke.o',
                          command: [find_program('tools/install/prelink.sh'), '@INPUT@', '@OUTPUT@',
                                    find_program('objcopy'), cc.cmd_array()])
libyoke_static = static_library('yoke', prelinked, link_language: 'c', install: true)
subdir('tools/install')

subdir('compiler')
# Building a program of the project that has Yoke as a subproject builds yoke-cc too.
with_compiler = custom_target(output: 'with_compiler.h', command: ['touch', '@OUTPUT@'],
                              depends: yoke_cc)
meson.override_dependency('yoke', declare_dependency(dependencies: yoke_dep, sources: with_compiler))
subdir('bindings/mpi')
subdir('bindings/fortran')
subdir('bindings/opencl')
subdir('cli')
subdir('bindings/python')
if get_option('examples') and not meson.is_subproject()
  subdir('examples')
endif
cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif

left_out = []
foreach name : ['opencl', 'cuda', 'hip', 'level_zero', 'vulkan']
  if name not in backends
    left_out += name
  endif
endforeach
summary('Backends', backends, list_sep: ' ')
if left_out != []
  summary('Left out', ' '.join(left_out) + ' (turned off, or their headers are missing)')
endif
