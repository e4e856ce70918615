subdir('cholesky')
subdir('heat_mpi')
