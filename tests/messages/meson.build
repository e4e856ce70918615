# The likeliest mistakes of a newcomer. Those in Python are in bindings/python/test_messages.py.
if not is_variable('llvm_dep')
  subdir_done()
endif
test('messages-library', executable('test_library', 'test_library.c', c_args: strict, dependencies: test_dep),
     env: test_environment + {'YOKE_SIM': meson.current_source_dir() / 'small.json'}, depends: yoke_cc,
     timeout: 120)
test('messages-commands', find_program('commands.sh'), env: test_environment, protocol: 'tap',
     depends: [yoke_command, yoke_cc], timeout: 120)
