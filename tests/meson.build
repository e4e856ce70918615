# A test program is a cmocka group that prints TAP, so that each case is counted.
test_environment = {
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'YOKE_CACHE_DIR': meson.project_build_root() / 'test-cache',
  'YOKE_SOURCE_DIR': meson.project_source_root(),
  'YOKE_BUILD_DIR': meson.project_build_root(),
}
test_dep = declare_dependency(dependencies: [internal_dep, cmocka])

# The first two define the stand-in drivers and the conformance suite, which others use.
foreach folder : [
  'backends/gpu', 'conformance',
  'core/base', 'core/device', 'core/facts', 'compiler/language', 'core/program',
  'backends/host', 'backends/opencl', 'backends/sim', 'backends/level_zero', 'backends/vulkan',
  'backends/contract',
  'compiler/builtins',
  'compiler/facts',
  'compiler/forms',
  'compiler/helper',
  'compiler/programs',
  'scheduler/command', 'scheduler/distribute', 'scheduler/passes', 'scheduler/policy', 'scheduler/binding',
  'backends/remote', 'documents',
  'algorithms', 'mpi', 'bindings/dlpack', 'bindings/fortran', 'bindings/opencl', 'cli', 'examples', 'install',
  'bindings/python', 'messages', 'fuzz',
]
  subdir(folder)
endforeach
