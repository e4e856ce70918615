# A program that links a sanitized library must be sanitized too.
sanitizers = get_option('b_sanitize')
install_environment = test_environment + mpirun_environment + {
  'SANITIZER_FLAGS': sanitizers == 'none' ? '' : '-fsanitize=' + sanitizers,
}

test('install', find_program('installed.sh'), env: install_environment, timeout: 180)
test('documents', find_program('documents.sh'), env: install_environment, timeout: 300)
test('install-from-source', find_program('from_source.sh'), env: install_environment,
     timeout: 1200, suite: 'extended')
