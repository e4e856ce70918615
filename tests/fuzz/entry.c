/* Cache entries and bundles. The payload is also read directly, since no input passes a checksum.
 */
#include "core/program/entry.h"
#include "core/program/bundle.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    yk_record record;
    if (!yk_record_open(&yk_entry_kind, bytes, size, &record))
        fuzz_require(record.size <= size);
    yk_entry_label label;
    yk_image image = {0};
    yk_entry_read((yk_reader){(const char *)bytes, size, false}, &label, &image);
    yk_image_clear(&image);
    yk_bundle *bundle = NULL;
    if (!yk_bundle_open(fuzz_text(bytes, size), size, &bundle))
        yk_bundle_destroy(bundle);
    return 0;
}
