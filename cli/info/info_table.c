#include "cli/info/survey.h"
#include "core/base/error.h"
#include "core/device/identity.h"
#include "core/device/properties.h"
#include "core/device/target.h"
#include "core/device/target_text.h"

#include <string.h>

const char *info_type_name(yoke_property_type type) {
    static const char *const names[] = {
        [YOKE_PROPERTY_INTEGER] = "integer",   [YOKE_PROPERTY_BOOLEAN] = "boolean",
        [YOKE_PROPERTY_STRING] = "string",     [YOKE_PROPERTY_CHOICE] = "choice",
        [YOKE_PROPERTY_LIST] = "list",         [YOKE_PROPERTY_NAMES] = "names",
        [YOKE_PROPERTY_PATTERNS] = "patterns", [YOKE_PROPERTY_LIBRARIES] = "libraries",
        [YOKE_PROPERTY_TEXTS] = "texts",
    };
    return names[type];
}

void info_print_properties(void) {
    printf("%-37s %-9s %-7s %s\n", "PROPERTY", "TYPE", "UNIT", "MEANING");
    for (const yoke_property *row = yk_properties; row < yk_properties + YK_PROPERTY_COUNT; row++)
        printf("%-37s %-9s %-7s %s\n", row->name, info_type_name(row->type), row->unit,
               row->meaning);
}

enum { ID, TYPE, NAME, MEMORY, FREE, UNITS, FP64, ADDRESS, NUMA, ALIASES, NODE, COLUMNS };
enum { CELL_SIZE = 160 };

typedef struct row {
    char cells[COLUMNS][CELL_SIZE]; /* Empty where there is no value. */
} row;

static const row heading = {{"DEVICE", "TYPE", "NAME", "MEMORY", "FREE", "UNITS", "FP64",
                             "PCI ADDRESS", "NUMA", "ALIASES", "ON NODE"}};

static void fill_aliases(const yk_device_list *list, yoke_device *device, char *cell) {
    for (size_t i = 0; i < list->count; i++) {
        const size_t used = strlen(cell);
        if (yk_device_is_alias(device, list->devices[i], list))
            snprintf(cell + used, CELL_SIZE - used, "%s%s", used ? " " : "", list->devices[i]->id);
    }
}

static row device_row(const info_survey *survey, size_t index) {
    yoke_device *device = survey->selection.kept[index];
    const yoke_device_properties *about = yoke_device_get_properties(device);
    row made = {0};
    snprintf(made.cells[ID], CELL_SIZE, "%s", device->id);
    snprintf(made.cells[TYPE], CELL_SIZE, "%s", yk_choice_word(YK_PROPERTY_type, about->type));
    snprintf(made.cells[NAME], CELL_SIZE, "%s", about->name ? about->name : "");
    if (about->global_mem_size)
        yk_size_text(about->global_mem_size, made.cells[MEMORY]);
    if (survey->free_memory && survey->free_memory[index] != INFO_UNKNOWN)
        yk_size_text(survey->free_memory[index], made.cells[FREE]);
    if (about->max_compute_units)
        snprintf(made.cells[UNITS], CELL_SIZE, "%llu",
                 (unsigned long long)about->max_compute_units);
    if (yoke_target_has(device->description, "fp64"))
        snprintf(made.cells[FP64], CELL_SIZE, "%s", about->fp64 ? "yes" : "no");
    if (about->pci_address && about->partition >= 0)
        snprintf(made.cells[ADDRESS], CELL_SIZE, "%s part %d", about->pci_address,
                 (int)about->partition);
    else if (about->pci_address)
        snprintf(made.cells[ADDRESS], CELL_SIZE, "%s", about->pci_address);
    if (about->numa_node >= 0)
        snprintf(made.cells[NUMA], CELL_SIZE, "%d", (int)about->numa_node);
    fill_aliases(&survey->selection.list, device, made.cells[ALIASES]);
    if (yoke_target_has(device->description, "host_name") &&
        yoke_target_has(device->description, "remote_id"))
        snprintf(made.cells[NODE], CELL_SIZE, "%s %s",
                 yk_target_string(device->description, "host_name"),
                 yk_target_string(device->description, "remote_id"));
    return made;
}

/* A column of width 0 is left out. */
static void print_row(const row *line, const int widths[COLUMNS]) {
    int last = COLUMNS - 1;
    while (last > 0 && !widths[last])
        last--;
    for (int column = 0; column <= last; column++)
        if (widths[column])
            cli_print_text(*line->cells[column] ? line->cells[column] : "-",
                           column < last ? widths[column] + 2 : 0);
    putchar('\n');
}

static void print_devices(const info_survey *survey) {
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < survey->selection.kept_count; i++) {
        const row line = device_row(survey, i);
        for (int column = 0; column < COLUMNS; column++) {
            const size_t width = YK_MAX(strlen(line.cells[column]), strlen(heading.cells[column]));
            if (*line.cells[column] || (column == FREE && survey->free_memory))
                widths[column] = YK_MAX(widths[column], (int)width);
        }
    }
    print_row(&heading, widths);
    for (size_t i = 0; i < survey->selection.kept_count; i++) {
        const row line = device_row(survey, i);
        print_row(&line, widths);
    }
}

static void print_pair(const char *label, int width, const char *text) {
    fputs("  ", stdout);
    cli_print_text(label, width);
    cli_print_text(text, 0);
    putchar('\n');
}

static void print_all_properties(const yoke_device *device) {
    printf("\n%s\n", device->id);
    for (int i = 0; i < YK_PROPERTY_COUNT; i++) {
        char *text = NULL;
        if (!yoke_target_get_text(device->description, yk_properties[i].name, &text))
            print_pair(yk_properties[i].name, 38, text);
        free(text);
    }
}

static void print_explanation(const yk_selection *selection) {
    printf("Selector%s: ", selection->from_variable ? " (YOKE_DEVICES)" : "");
    cli_print_text(selection->text, 0);
    putchar('\n');
    for (size_t i = 0; i < selection->list.count; i++) {
        char label[64];
        char reason[YK_REASON_SIZE];
        snprintf(label, sizeof label, "%-13s %s", selection->list.devices[i]->id,
                 selection->verdicts[i].fate == YK_KEPT ? "kept" : "dropped");
        yk_selection_reason(selection, i, reason, sizeof reason);
        print_pair(label, 23, reason);
    }
}

static void print_default(const yk_selection *standard) {
    printf("\nDefault%s:", standard->from_variable ? " (YOKE_DEVICES)" : "");
    for (size_t i = 0; i < standard->kept_count; i++)
        printf(" %s", standard->kept[i]->id);
    puts(standard->kept_count ? "" : " none");
}

static void print_idle_backends(const info_survey *survey) {
    const char *title = "\nBackends without a device:\n";
    for (int id = 0; id < YK_BACKEND_COUNT; id++) {
        if (!(survey->selection.backends & YK_BACKEND_BIT(id)) ||
            survey->runtime->devices->backends[id].count)
            continue;
        const char *reason = info_backend_reason(survey, id);
        fputs(title, stdout);
        title = "";
        print_pair(yoke_backend_name(id), 12, reason ? reason : "its driver has no device");
    }
}

static void print_warning(const char **title, const char *subject, const char *code,
                          const char *message) {
    printf("%s  %s [%s] ", *title, subject, code);
    *title = "";
    /* A message about a selector has several lines. */
    for (const char *line = message; *line;) {
        char text[YK_REASON_SIZE];
        const size_t length = strcspn(line, "\n");
        snprintf(text, sizeof text, "%.*s", (int)length, line);
        cli_print_text(text, 0);
        line += length + (line[length] == '\n');
        fputs(*line ? "\n  " : "\n", stdout);
    }
}

static void print_warnings(const info_survey *survey) {
    const char *title = "\nWarnings:\n";
    for (size_t i = 0; i < survey->selection.kept_count; i++) {
        const yoke_device *device = survey->selection.kept[i];
        const yoke_device_properties *about = yoke_device_get_properties(device);
        for (size_t j = 0; j < about->warning_count; j++)
            print_warning(&title, device->id, about->warnings[j].code, about->warnings[j].message);
    }
    for (size_t i = 0; i < json_array_size(survey->warnings); i++) {
        const json_t *warning = json_array_get(survey->warnings, i);
        print_warning(&title, "node", json_string_value(json_object_get(warning, "code")),
                      json_string_value(json_object_get(warning, "message")));
    }
}

void info_print_table(const info_survey *survey) {
    const yk_selection *selection = &survey->selection;
    if (selection->kept_count)
        print_devices(survey);
    for (size_t i = 0; survey->verbose && i < selection->kept_count; i++)
        print_all_properties(selection->kept[i]);
    if (survey->explain) {
        fputs(selection->kept_count ? "\n" : "", stdout);
        print_explanation(selection);
    }
    if (survey->has_default)
        print_default(&survey->standard);
    if (survey->has_default && survey->runtime->options.remote)
        puts("\nYOKE_REMOTE is set: `yoke info remote` lists that node's devices.");
    print_idle_backends(survey);
    print_warnings(survey);
}
