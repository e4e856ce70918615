# The toolkit is where a variable says, else beside nvcc, else in a usual place. Only its headers
# are needed; `cuda_root` is for the tests and benchmarks that link it.
cuda_root = ''
cuda_includes = []
have_cuda = false
if not get_option('cuda').disabled()
  fs = import('fs')
  cuda_roots = run_command('sh', '-c', 'printf "%s\\n" "$CUDA_PATH" "$CUDA_HOME" "$CUDA_ROOT"',
                           check: true).stdout().split('\n')
  cuda_compiler = find_program('nvcc', required: false)
  if cuda_compiler.found()
    nvcc_file = run_command('realpath', cuda_compiler.full_path(), check: true).stdout().strip()
    cuda_roots += fs.parent(fs.parent(nvcc_file))
  endif
  foreach root : cuda_roots + ['/usr/local/cuda', '/opt/cuda', '/usr/lib/cuda', '/usr']
    foreach folder : ['include', 'targets' / host_machine.cpu_family() + '-linux' / 'include',
                      'targets/sbsa-linux/include']
      if cuda_root == '' and root != '' and fs.exists(root / folder / 'nvrtc.h')
        cuda_root = fs.parent(root / folder)
        cuda_includes = root == '/usr' ? [] : ['-isystem', root / folder]
      endif
    endforeach
  endforeach
  # The newest call that the backend needs, from CUDA 11.4.
  have_cuda = cc.has_header_symbol('cuda.h', 'cuGraphInstantiateWithFlags', args: cuda_includes,
                                   required: get_option('cuda'))
  have_cuda = have_cuda and cc.has_header('nvrtc.h', args: cuda_includes,
                                          required: get_option('cuda'))
endif

if have_cuda
  add_project_arguments(cuda_includes, language: 'c')
  sources += files('api.c', 'backend.c', 'cubin.c', 'driver.c', 'graph.c', 'pages.c',
                   'ranges.c', 'native.c', 'ptx.c')
  sources += gpu_sources
  gpu_sources = []
  backends += 'cuda'
  subdir('compiler')
endif
