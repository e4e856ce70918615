cli_sources += files(
  'applications.c', 'bench.c', 'charts.c', 'compare.c', 'compute.c', 'html.c', 'job.c', 'measure.c',
  'outliers.c', 'results.c', 'run.c', 'station.c', 'stream.c', 'suite.c', 'text.c', 'transfer.c',
)
cli_sources += embed.process('kernels.cl', 'report.css')
cli_commands += 'bench'
