#include "cli/info/survey.h"

#include "core/base/error.h"
#include "core/device/identity.h"

static void add_warning(const char *code, const char *message, void *data) {
    const info_survey *survey = data;
    json_array_append_new(survey->warnings,
                          json_pack("{ss so}", "code", code, "message", cli_json_text(message)));
}

static void add_hidden(info_survey *survey) {
    const yk_selection *selection = &survey->selection;
    for (size_t i = 0; i < selection->list.count; i++) {
        if (selection->verdicts[i].fate != YK_HIDDEN)
            continue;
        char reason[YK_REASON_SIZE];
        char message[2 * YK_REASON_SIZE];
        yk_selection_reason(selection, i, reason, sizeof reason);
        snprintf(message, sizeof message, "%s is left out: %s", selection->list.devices[i]->id,
                 reason);
        add_warning("gpu_hidden", message, survey);
    }
}

static yoke_status ask_free_memory(cli_guard *guard, info_survey *survey) {
    survey->free_memory = calloc(survey->selection.kept_count + 1, sizeof *survey->free_memory);
    if (!survey->free_memory)
        return yk_out_of_memory();
    for (size_t i = 0; i < survey->selection.kept_count; i++) {
        yoke_device *device = survey->selection.kept[i];
        uint64_t bytes = 0;
        cli_guard_watch(guard, device->backend);
        const yoke_status status = yoke_device_free_memory(device, &bytes);
        cli_guard_watch(guard, NULL);
        survey->free_memory[i] = status ? INFO_UNKNOWN : (int64_t)bytes;
        if (status && status != YOKE_ERROR_ABSENT)
            add_warning("free_memory_failed", yoke_last_error(), survey);
    }
    return YOKE_SUCCESS;
}

/* A wrong YOKE_DEVICES must not hide the list that the user needs to mend it. */
static void find_default(info_survey *survey) {
    survey->has_default = true;
    if (!yk_selection_make(survey->runtime, NULL, 0, &survey->standard) &&
        !yk_selection_check(&survey->standard))
        return;
    survey->standard.kept_count = 0;
    add_warning("no_default", yoke_last_error(), survey);
}

yoke_status info_survey_make(cli_guard *guard, const cli_call *call, info_survey *survey) {
    *survey = (info_survey){.explain = cli_flag(call, "explain"),
                            .verbose = cli_flag(call, "verbose"),
                            .warnings = json_array()};
    if (!survey->warnings)
        return yk_out_of_memory();
    YK_TRY(yoke_open(NULL, &survey->runtime));
    cli_guard_attach(guard, survey->runtime);
    const char *selector = call->operand_count ? call->operands[0] : survey->explain ? NULL : "all";
    const unsigned flags =
        (cli_flag(call, "all") ? YK_SELECT_ALIASES : 0) | (unsigned)YK_SELECT_THOROUGH;
    YK_TRY(yk_selection_make(survey->runtime, selector, flags, &survey->selection));
    if (!(~survey->selection.backends & YK_REAL_BACKENDS))
        yk_devices_find_unreached(survey->runtime->devices, &survey->selection.list, add_warning,
                                  survey);
    add_hidden(survey);
    if (!call->operand_count && !survey->explain)
        find_default(survey);
    return cli_flag(call, "free") ? ask_free_memory(guard, survey) : YOKE_SUCCESS;
}

void info_survey_clear(info_survey *survey) {
    yk_selection_clear(&survey->selection);
    yk_selection_clear(&survey->standard);
    free(survey->free_memory);
    json_decref(survey->warnings);
    yoke_close(survey->runtime);
}

const char *info_backend_reason(const info_survey *survey, yoke_backend backend) {
    const yk_enumeration *found = &survey->runtime->devices->backends[backend];
    if (!found->listed)
        return "not loaded, because the selector does not name it";
    return found->status ? found->reason : NULL;
}
