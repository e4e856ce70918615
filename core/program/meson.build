foreach name : ['bundle', 'common', 'entry', 'export', 'helper', 'includes', 'kernel', 'key', 'load', 'locate',
                'obtain', 'outline', 'product', 'program', 'programs', 'protocol', 'record',
                'saved', 'settings', 'shelf', 'snapshot', 'source', 'store', 'target', 'variant']
  sources += files(name + '.c')
endforeach
sources += files('background.c', 'join.c', 'libraries.c', 'turn.c')

# Part of each cache key, so that a changed compiler never meets the kernels of the one before.
sources += custom_target('compiler-digest', output: 'digest.h', build_always_stale: true,
                         command: [find_program('../../tools/digest.sh'),
                                   meson.project_source_root() / 'compiler', '@OUTPUT@'])

relative_path = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
installed_programs = get_option('prefix') / get_option('bindir')
places = configuration_data()
places.set_quoted('YK_INSTALLED_PROGRAMS', installed_programs)
places.set_quoted('YK_HELPER_FROM_LIBRARIES',
                  run_command(relative_path, get_option('prefix') / get_option('libdir'),
                              installed_programs / 'yoke-cc', check: true).stdout().strip())
places.set_quoted('YK_HELPER_IN_BUILD',
                  run_command(relative_path, meson.global_build_root(),
                              meson.project_build_root() / 'compiler/yoke-cc',
                              check: true).stdout().strip())
configure_file(output: 'places.h', configuration: places)
