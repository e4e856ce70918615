sources += files(
  'callback.c',
  'command.c',
  'issue.c',
  'job.c',
  'progress.c',
  'refs.c',
  'staging.c',
  'streams.c',
  'timeline.c',
  'trace.c',
  'wait.c',
  'worker.c',
)
