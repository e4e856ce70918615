sources += files(
  'buffer.c',
  'command.c',
  'counter.c',
  'device.c',
  'enter.c',
  'event.c',
  'hold.c',
  'lifetime.c',
  'pointer.c',
  'queue.c',
  'recording.c',
)
