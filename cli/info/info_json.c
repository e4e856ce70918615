#include "cli/info/survey.h"
#include "core/device/identity.h"
#include "core/device/target_json.h"

static json_t *backends_to_json(const info_survey *survey) {
    json_t *backends = json_array();
    for (int id = 0; id < YK_BACKEND_COUNT; id++) {
        const char *reason = info_backend_reason(survey, id);
        cli_json_append(&backends,
                        json_pack("{ss sb so}", "name", yoke_backend_name(id), "available", !reason,
                                  "reason", reason ? cli_json_text(reason) : json_null()));
    }
    return backends;
}

static json_t *device_to_json(const info_survey *survey, size_t index) {
    yoke_device *device = survey->selection.kept[index];
    const yk_device_list *list = &survey->selection.list;
    json_t *aliases = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (yk_device_is_alias(device, list->devices[i], list))
            cli_json_append(&aliases, json_string(list->devices[i]->id));
    /* The device's own list also has the warnings that arose after it was described. */
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    json_t *warnings = json_array();
    for (size_t i = 0; i < properties->warning_count; i++)
        cli_json_append(&warnings,
                        json_pack("{ss so}", "code", properties->warnings[i].code, "message",
                                  cli_json_text(properties->warnings[i].message)));
    json_t *object = yk_target_to_object(device->description);
    cli_json_put(&object, "warnings", warnings);
    cli_json_put(&object, "aliases", aliases);
    if (survey->free_memory)
        cli_json_put(&object, "free_memory",
                     survey->free_memory[index] == INFO_UNKNOWN
                         ? json_null()
                         : json_integer(survey->free_memory[index]));
    return object;
}

static json_t *explanation_to_json(const yk_selection *selection) {
    json_t *verdicts = json_array();
    for (size_t i = 0; i < selection->list.count; i++) {
        char reason[YK_REASON_SIZE];
        yk_selection_reason(selection, i, reason, sizeof reason);
        cli_json_append(&verdicts, json_pack("{ss sb so}", "id", selection->list.devices[i]->id,
                                             "kept", selection->verdicts[i].fate == YK_KEPT,
                                             "reason", cli_json_text(reason)));
    }
    return verdicts;
}

json_t *info_to_json(const info_survey *survey) {
    json_t *devices = json_array();
    for (size_t i = 0; i < survey->selection.kept_count; i++)
        cli_json_append(&devices, device_to_json(survey, i));
    json_t *document =
        json_pack("{si so so sO}", "format", YK_TARGET_FORMAT, "backends", backends_to_json(survey),
                  "devices", devices, "warnings", survey->warnings);
    if (survey->has_default) {
        json_t *ids = json_array();
        for (size_t i = 0; i < survey->standard.kept_count; i++)
            cli_json_append(&ids, json_string(survey->standard.kept[i]->id));
        cli_json_put(&document, "default", ids);
    }
    if (survey->explain)
        cli_json_put(&document, "explanation", explanation_to_json(&survey->selection));
    return document;
}

json_t *info_properties_to_json(void) {
    json_t *properties = json_array();
    for (size_t i = 0; yoke_property_at(i); i++) {
        const yoke_property *property = yoke_property_at(i);
        cli_json_append(&properties, json_pack("{ss ss ss ss}", "name", property->name, "type",
                                               info_type_name(property->type), "unit",
                                               property->unit, "meaning", property->meaning));
    }
    return json_pack("{si so}", "format", YK_TARGET_FORMAT, "properties", properties);
}
