benchmark('clpeak', find_program('against_clpeak.sh'), args: yoke_command, timeout: 300)
