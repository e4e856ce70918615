/* What `yoke serve` reads from its client. */
#include "tests/backends/remote/mock.h"
#include "tests/fuzz/messages.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    yk_writer writer = {0};
    for (const uint8_t *next = bytes; fuzz_message(&next, bytes + size, &writer);)
        continue;
    mock_serve(writer.bytes, writer.size);
    free(writer.bytes);
    return 0;
}
