/* Stored facts, and their evaluation. Each byte of the input is a word of the record, since words
 * that are large at random would never be accepted; 255 is followed by a whole one. */
#include "core/base/error.h"
#include "core/facts/explain.h"
#include "core/program/record.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    yk_writer writer = {0};
    for (size_t at = 0; at < size; at++) {
        uint64_t word = bytes[at];
        if (word == UINT8_MAX && size - at > sizeof word) {
            memcpy(&word, bytes + at + 1, sizeof word);
            at += sizeof word;
        }
        yk_write_integer(&writer, word);
    }
    yk_parameter parameters[] = {{.kind = YK_PARAMETER_MEMORY}, {.size = 4}, {.size = 16}};
    yk_signature signature = {.parameters = parameters, .parameter_count = YK_COUNT(parameters)};
    yk_reader reader = {writer.bytes, writer.size, false};
    if (!yk_facts_read(&reader, signature.parameter_count, &signature.facts)) {
        yoke_explanation *explanation = NULL;
        fuzz_require(!yk_explain(&signature, &explanation));
        yoke_explanation_release(explanation);
    }
    yk_facts_destroy(signature.facts);
    free(writer.bytes);
    return 0;
}
