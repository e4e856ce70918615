# Only in a build with clang and -Dc_args=-fsanitize=fuzzer-no-link, as ./dev fuzz makes.
if '-fsanitize=fuzzer-no-link' not in get_option('c_args')
  subdir_done()
endif
fuzzers = []
foreach name : ['address', 'entry', 'language', 'launcher', 'selector'] + (spirv_found ? ['spirv'] : [])
  fuzzers += executable(name, name + '.c', c_args: strict, link_args: '-fsanitize=fuzzer',
                        dependencies: internal_dep)
endforeach
alias_target('fuzzers', fuzzers)
