compiler_sources += files('atomic.c', 'convert.c', 'emit.c', 'expand.c', 'geometric.c', 'group.c',
                          'integer.c', 'memory.c', 'portable.c', 'printf.c', 'rare.c', 'real.c',
                          'relational.c', 'work_item.c')

# The library is simplified here, so that a build of a kernel need not do it. A full optimisation
# would leave the normal form.
opt = find_program(llvm[1] / 'opt')
foreach name : ['numbers', 'groups', 'float', 'double']
  raw = custom_target(input: 'library' / name + '.cl', output: name + '.raw.bc',
                      depfile: name + '.d',
                      command: [clang, '-target', 'spir64', '-cl-std=CL2.0', '-O2', '-Wall',
                                '-Xclang', '-disable-llvm-passes', '-fno-strict-aliasing',
                                '-Xclang', '-no-enable-noundef-analysis',
                                '-cl-fp32-correctly-rounded-divide-sqrt', '-emit-llvm', '-c',
                                '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
  bitcode = custom_target(input: raw, output: name + '.bc',
                          command: [opt, '-passes=always-inline,globaldce,function(sroa,' +
                                    'simplifycfg,sroa,early-cse,simplifycfg,adce)',
                                    '-enable-noalias-to-md-conversion=false', '@INPUT@', '-o',
                                    '@OUTPUT@'])
  compiler_sources += embed.process(bitcode)
endforeach
