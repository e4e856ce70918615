has_dlpack = cc.has_header('dlpack/dlpack.h')
if has_dlpack
  sources += files('dlpack.c')
endif
