/* What subcommands use of the frame. */
#include "cli/cli.h"

#include "cli/help.h"
#include "core/base/environment.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

const cli_program *cli_this_program;
const cli_command *cli_running;

static const cli_setting *last_setting(const cli_call *call, const char *name) {
    for (size_t i = call->setting_count; i-- > 0;)
        if (strcmp(call->settings[i].name, name) == 0)
            return &call->settings[i];
    return NULL;
}

bool cli_flag(const cli_call *call, const char *name) {
    return last_setting(call, name) != NULL;
}

const char *cli_value(const cli_call *call, const char *name) {
    const cli_setting *setting = last_setting(call, name);
    return setting ? setting->value : NULL;
}

cli_exit cli_number(const cli_call *call, const char *name, uint64_t least, uint64_t most,
                    uint64_t *value) {
    const char *text = cli_value(call, name);
    if (!text)
        return CLI_SUCCESS;
    uint64_t number = 0;
    const char *rest = yk_parse_size(text, &number);
    const bool fraction = strchr(text, '.') && !text[strspn(text, "0123456789.")];
    if (!rest || *rest || fraction || number < least || number > most)
        return cli_usage_error("--%s is \"%s\"; it must be a whole number from %" PRIu64
                               " to %" PRIu64,
                               name, text, least, most);
    *value = number;
    return CLI_SUCCESS;
}

/* One write, so that the lines of several ranks do not mix. */
__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments) {
    char message[16384];
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s%s%s: %s\n", cli_this_program->name, cli_running ? " " : "",
            cli_running ? cli_running->name : "", message);
}

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

cli_exit cli_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

cli_exit cli_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See `%s%s%s --help`.\n", cli_this_program->name, cli_running ? " " : "",
            cli_running ? cli_running->name : "");
    return CLI_USAGE;
}

cli_exit cli_report(yoke_status status) {
    if (!status)
        return CLI_SUCCESS;
    cli_note("%s", yoke_last_error());
    return status == YOKE_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILED;
}

cli_exit cli_print_json(json_t *document) {
    if (!document)
        return cli_error("the host is out of memory");
    const int failed = json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(document);
    putchar('\n');
    return failed ? cli_error("cannot write the output") : CLI_SUCCESS;
}

void cli_json_append(json_t **list, json_t *item) {
    if (json_array_append_new(*list, item)) {
        json_decref(*list);
        *list = NULL;
    }
}

void cli_json_put(json_t **object, const char *key, json_t *item) {
    if (json_object_set_new(*object, key, item)) {
        json_decref(*object);
        *object = NULL;
    }
}

json_t *cli_json_text(const char *text) {
    json_t *json = json_string(text);
    char *plain = json || !text ? NULL : strdup(text);
    if (!plain)
        return json;
    for (char *letter = plain; *letter; letter++)
        if ((unsigned char)*letter > 127)
            *letter = '?';
    json = json_string(plain);
    free(plain);
    return json;
}

void cli_print_text(const char *text, int width) {
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        putchar(byte < ' ' || byte == 0x7F ? '?' : byte);
        width -= (byte & 0xC0) != 0x80; /* The rest of a UTF-8 character takes no column. */
    }
    for (; width > 0; width--)
        putchar(' ');
}
