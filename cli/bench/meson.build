# What `yoke-mpi bench` shares with `yoke bench`.
bench_engine = static_library(
  'yoke-bench', 'applications.c', 'compute.c', 'job.c', 'latency.c', 'measure.c', 'options.c',
  'results.c', 'statistics.c', 'station.c', 'stream.c', 'suite.c', 'transfer.c', embed.process('kernels.cl'),
  c_args: strict, dependencies: internal_dep)
cli_libraries += bench_engine

cli_sources += files(
  'bench.c', 'burn.c', 'burn_load.c', 'burn_record.c', 'charts.c', 'compare.c', 'html.c', 'index.c',
  'outliers.c', 'plot.c', 'roofline.c', 'run.c', 'text.c', 'verdict.c',
)
cli_sources += embed.process('report.css')
cli_commands += 'bench'
