/* Listing the entries of the cache or of a bundle, as a table or as JSON. */
#ifndef CLI_CACHE_LIST_H
#define CLI_CACHE_LIST_H

#include "cli/cli.h"
#include "core/program/store.h"

cli_exit cache_list_files(const yk_survey *survey, bool json);
cli_exit cache_list_bundle(const char *path, bool json);

/* A JSON string of text that need not be UTF-8, as a path; null for NULL. */
json_t *cache_json_text(const char *text);

#endif
