hip_arguments = ['-D__HIP_PLATFORM_AMD__']
have_hip = false
if not get_option('hip').disabled()
  rocm_roots = run_command('sh', '-c', 'printf "%s\\n" "$ROCM_PATH" "$HIP_PATH"', check: true)
  foreach root : rocm_roots.stdout().split('\n') + ['/usr', '/opt/rocm']
    if root != '' and import('fs').exists(root / 'include/hip/hip_runtime_api.h')
      hip_arguments += root == '/usr' ? [] : ['-isystem', root / 'include']
      break
    endif
  endforeach
  have_hip = cc.has_header('hip/hiprtc.h', args: hip_arguments, required: get_option('hip'))
endif

if have_hip
  add_project_arguments(hip_arguments, language: 'c')
  sources += files('api.c', 'backend.c', 'bundle.c', 'code_object.c', 'compiler.c', 'driver.c',
                   'graph.c', 'hiprtc.c', 'pages.c', 'ranges.c')
  sources += gpu_sources
  gpu_sources = []
  backends += 'hip'
endif
