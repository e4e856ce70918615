/* Everything that `yoke info` prints, gathered before any of it is printed. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "cli/info/guard.h"
#include "core/device/selection.h"

enum { INFO_UNKNOWN = -1 };

typedef struct info_survey {
    yoke_runtime *runtime;
    bool explain, verbose;
    yk_selection selection;
    int64_t *free_memory;  /* NULL unless asked for; else one for each kept device. */
    bool has_default;      /* No selector was given. */
    yk_selection standard; /* The default selection; nothing is kept if it failed. */
    json_t *warnings;      /* Of the node: [{code, message}]. */
} info_survey;

/* The caller clears the survey, also after a failure. */
yoke_status info_survey_make(cli_guard *guard, const cli_call *call, info_survey *survey);
void info_survey_clear(info_survey *survey);

/* Why the backend is not available, or NULL if it is. */
const char *info_backend_reason(const info_survey *survey, yoke_backend backend);

const char *info_type_name(yoke_property_type type);

void info_print_table(const info_survey *survey);
void info_print_properties(void);

/* NULL without memory. */
json_t *info_to_json(const info_survey *survey);
json_t *info_properties_to_json(void);

#endif
