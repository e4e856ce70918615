# yoke-cc, the only program that links LLVM. A folder adds its files to `compiler_sources`.
yoke_cc = []
llvm_names = ['llvm-config']
foreach version : ['16', '17', '18', '19', '20', '21', '22']
  llvm_names += 'llvm-config-' + version
endforeach
if get_option('llvm_config') != ''
  llvm_names = [get_option('llvm_config')]
endif

# The first LLVM that is new enough, and has its headers and its Clang.
clang = disabler()
foreach name : get_option('compiler').disabled() ? [] : llvm_names
  llvm_config = find_program(name, required: false)
  if not llvm_config.found()
    continue
  endif
  llvm = run_command(llvm_config, '--version', '--bindir', '--includedir', '--libdir',
                     check: true).stdout().split('\n')
  if llvm[0].version_compare('>=16') and import('fs').exists(llvm[2] / 'llvm-c/Core.h')
    clang = find_program(llvm[1] / 'clang', required: false, disabler: true)
  endif
  if not is_disabler(clang)
    break
  endif
endforeach
stb = dependency('stb', required: false)
if not stb.found() and cc.has_header('stb_ds.h')
  stb = declare_dependency()
endif
if is_disabler(clang) or not stb.found()
  lack = 'yoke-cc needs Clang and LLVM 16 to 22 with headers, and stb_ds.h (clang-16 llvm-16-dev libstb-dev)'
  if get_option('compiler').enabled()
    error(lack)
  endif
  summary('OpenCL C', 'left out: ' + lack)
  configure_file(output: 'llvm.h', configuration: {'YK_LLVM_VERSION': 0, 'YK_LLVM_LAYOUTS': ' '})
  subdir_done()
endif
summary('OpenCL C', 'LLVM ' + llvm[0])
# For the descriptions of targets. A version may end in letters, as 22.0.0git does.
configure_file(output: 'llvm.h', configuration: {
  'YK_LLVM_VERSION': llvm[0].strip('abcdefghijklmnopqrstuvwxyz').split('rc')[0].replace('.', ', '),
  'YK_LLVM_LAYOUTS': run_command('layouts.sh', clang, check: true).stdout()})

llvm_dep = declare_dependency(
  compile_args: ['-isystem', llvm[2], '-DCC_LLVM_PROGRAMS="@0@"'.format(llvm[1])],
  link_args: ['-L' + llvm[3], '-lLLVM-' + llvm[0].split('.')[0]])
compiler_sources = files('command.c', 'jobs.c', 'main.c')
compiler_dependencies = [internal_dep, llvm_dep,
                         stb.partial_dependency(compile_args: true).as_system()]
foreach folder : ['base', 'ir', 'front', 'normal', 'facts', 'rewrites', 'builtins', 'host', 'text',
                  'glsl']
  subdir(folder)
endforeach
yoke_cc = executable('yoke-cc', compiler_sources, c_args: strict, build_rpath: llvm[3],
                     dependencies: compiler_dependencies, install: true, install_rpath: llvm[3])
