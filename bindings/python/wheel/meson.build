# What pip installs: the files with the tag python-runtime.
install_subdir('../yoke', install_dir: python_folder, strip_directory: true,
               exclude_directories: '__pycache__', install_tag: 'python-runtime')
foreach name, part : python_parts + {'yoke-cc': yoke_cc}
  custom_target(input: part, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'], install: true,
                install_dir: python_folder, install_tag: 'python-runtime')
endforeach
