/* The command in YOKE_REMOTE. */
#include "backends/remote/command.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    char **words = NULL;
    size_t letters = 0;
    if (!yk_remote_command_split(text, &words))
        for (size_t i = 0; words[i]; i++)
            letters += strlen(words[i]) + 1;
    fuzz_require(letters <= size + 1);
    free((void *)words);
    free(text);
    return 0;
}
