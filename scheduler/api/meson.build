sources += files(
  'buffer.c',
  'command.c',
  'counter.c',
  'device.c',
  'enter.c',
  'event.c',
  'hold.c',
  'job.c',
  'lifetime.c',
  'pointer.c',
  'queue.c',
  'recording.c',
)
