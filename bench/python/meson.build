if is_variable('python_package')
  benchmark('python', python, args: files('launch.py'), env: {'PYTHONPATH': python_path},
            depends: python_package, timeout: 300)
endif
