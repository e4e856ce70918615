# For each of `cuda` and `hip` that is built, standins[NAME] has:
#   'environment'  test_environment, with the stand-in first on the library path and its own cache
#   'libraries'    for a test's `depends`
#   'dependency'   for a test that calls standin.h or the vendor's API itself
# They are never installed. Kernels run on fibres and catch their own faults, which the sanitizers
# cannot follow, so the stand-ins are built without those.
standins = {}
standin_engine = files('call.c', 'device.c', 'execute.c', 'graph.c', 'memory.c', 'module.c',
                       'pages.c', 'stream.c')
standin_compiler = [files('compiler.c', 'cpu_code.c'), embed.process('dialect.hpp', 'kernel.h')]
standin_arguments = ['-fno-sanitize=all', '-U_FORTIFY_SOURCE', '-Wno-enum-conversion']
standin_dependencies = [threads, cc.find_library('m'), cc.find_library('dl', required: false),
                        cc.find_library('boost_context'), cc.find_library('stdc++')]

# Each has a folder of its own, so that a test sees only the one that it asks for.
standin_parts = {}
if have_cuda
  subdir('cuda')
endif
if have_hip
  subdir('hip')
endif

inherited_path = run_command('printenv', 'LD_LIBRARY_PATH', check: false).stdout().strip()
foreach name, parts : standin_parts
  folder = meson.current_build_dir() / name
  standins += {name: {
    'environment': test_environment + {'LD_LIBRARY_PATH': ':'.join([folder, inherited_path]).strip(':'),
                                       'YOKE_CACHE_DIR': folder / 'cache'},
    'libraries': parts,
    'dependency': declare_dependency(link_with: parts[0], include_directories: includes),
  }}
endforeach
