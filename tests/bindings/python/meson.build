# Python cannot load a library that was built with a sanitizer.
if not is_variable('python_package') or get_option('b_sanitize') != 'none' or not is_variable('llvm_dep')
  subdir_done()
endif
if run_command(python, '-c', 'import numpy, pytest', check: false).returncode() != 0
  test('python', find_program('sh'), args: ['-c', 'echo "# skipped: Python lacks NumPy or pytest"; exit 77'])
  subdir_done()
endif

python_environment = test_environment + mpirun_environment + {
  'PYTHONPATH': python_path,
  'PYTHONPYCACHEPREFIX': meson.current_build_dir() / 'cache',
  'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1',
  'MPIRUN': mpirun.found() ? mpirun.full_path() : '',
}
# -X dev checks every allocation of Python's, and shows what finalizers raise.
pytest = ['-X', 'dev', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', '-W', 'error']

test('python', python, env: python_environment, depends: python_package, timeout: 300,
     args: [pytest, files('test_buffers.py', 'test_declarations.py', 'test_devices.py',
                          'test_launches.py', 'test_lifetimes.py', 'test_messages.py')])
test('python-documents', python, args: [pytest, files('test_documents.py')],
     env: python_environment, depends: python_package, timeout: 300)
test('python-mpi', python, args: [pytest, files('test_mpi.py')], env: python_environment,
     depends: python_package, timeout: 300, suite: 'extended')
foreach suite, cases : {'default': 'not built_in', 'extended': 'built_in'}
  test('python-targets-' + suite, python, args: [pytest, files('test_targets.py'), '-k', cases],
       env: python_environment + {'CLANG': clang.full_path()}, depends: python_package, timeout: 600,
       suite: suite == 'default' ? [] : suite)
endforeach
if 'cuda' in standins
  test('python-cuda-standin', python, args: [pytest, files('test_cuda.py'), '-k', 'not without_a_copy'],
       env: python_environment + standins['cuda']['environment'] + {'STANDIN_DEVICES': '1'},
       depends: [python_package, standins['cuda']['libraries']], timeout: 180)
  test('python-cuda-hardware', python, args: [pytest, files('test_cuda.py'), '-W', 'default'],
       env: python_environment, depends: python_package, timeout: 180, suite: 'extended')
endif
test('python-wheel', find_program('wheel.sh'), args: python.full_path(),
     env: test_environment + mpirun_environment, protocol: 'tap', timeout: 1200, suite: 'extended')
