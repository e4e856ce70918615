/* Reads the defines, the source and the files that it includes into one array of tokens. */
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/language/lexer.h"
#include "core/language/outline.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { MAX_TOKENS = 1 << 21, MAX_INCLUDE_NESTING = 64 };

typedef struct reader {
    yk_unit *unit;
    const yk_source *source;
    size_t bytes;
    size_t included;
    struct {
        dev_t device;
        ino_t inode;
        bool guarded; /* It has #pragma once, or starts with a condition. */
        bool open;
    } files[YK_UNIT_MAX_FILES + 1];
    size_t file_count;
} reader;

/* One file that is being read. */
typedef struct reading {
    const char *path;
    size_t identity; /* In the reader's files. */
    unsigned nesting;
    uint32_t file; /* In the unit's. */
    yk_lexer lexer;
    uint32_t line_shift; /* By #line. */
    bool close_guard;
} reading;

static yoke_status read_text(reader *all, reading *file, const char *text, size_t size);

/* Starts a new stretch of text. */
static yoke_status name_file(yk_unit *unit, reading *file, const char *name, size_t size) {
    YK_TRY(YK_RESERVE(unit->files, unit->file_capacity, unit->file_count + 1));
    char *literal = yk_arena_take(&unit->arena, 2 * size + 1);
    if (!literal)
        return yk_out_of_memory();
    file->file = (uint32_t)unit->file_count;
    unit->files[unit->file_count++] = literal;
    for (size_t i = 0; i < size; i++) {
        if (name[i] == '"' || name[i] == '\\')
            *literal++ = '\\';
        *literal++ = (char)((unsigned char)name[i] < ' ' ? '?' : name[i]);
    }
    return YOKE_SUCCESS;
}

static yoke_status add_token(yk_unit *unit, const reading *file, yk_lexeme lexeme, unsigned flags) {
    if (unit->token_count > MAX_TOKENS)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s: the source has more than %d tokens", file->path,
                         MAX_TOKENS);
    YK_TRY(YK_RESERVE(unit->tokens, unit->token_capacity, unit->token_count + 1));
    yk_name *name = yk_name_add(&unit->names, &unit->arena, lexeme.text, lexeme.size);
    if (!name)
        return yk_out_of_memory();
    unit->tokens[unit->token_count++] =
        (yk_token){.name = name,
                   .kind = lexeme.kind,
                   .file = file->file,
                   .line = lexeme.line + file->line_shift,
                   .flags = (uint16_t)(flags | (lexeme.spaced ? YK_SPACED : 0))};
    return YOKE_SUCCESS;
}

/* Adds a directive of our own, as if it stood on this line. */
static yoke_status add_directive(yk_unit *unit, reading *file, uint32_t line, const char *text) {
    YK_TRY(yk_arena_status(&unit->arena));
    yk_lexer lexer;
    yoke_status status = yk_lexer_start(&lexer, text);
    for (unsigned flags = YK_DIRECTIVE_START; !status; flags = 0) {
        yk_lexeme lexeme = yk_lexer_next(&lexer);
        if (!lexeme.kind)
            break;
        lexeme.line = line - file->line_shift;
        status = add_token(unit, file, lexeme, flags | YK_IN_DIRECTIVE);
    }
    yk_lexer_clear(&lexer);
    return status;
}

/* An error that only counts if no condition removes it. */
static yoke_status add_error(yk_unit *unit, reading *file, uint32_t line, const char *format,
                             const char *name) {
    return add_directive(unit, file, line,
                         yk_arena_print(&unit->arena, "#error \"%s: %s\"", name, format));
}

static bool defines(const yk_token *token, const yk_name *name) {
    return (token->flags & YK_DIRECTIVE_START) && yk_is(token + 1, "define") &&
           token[2].name == name;
}

/* Whether every definition of the macro so far is a string. */
static bool is_string_macro(const yk_unit *unit, const yk_token *macro) {
    bool found = false;
    for (const yk_token *token = unit->tokens + 1; token + 4 < macro; token++) {
        if (defines(token, macro->name) && token[3].kind != YK_TOKEN_STRING)
            return false;
        found |= defines(token, macro->name);
    }
    return found;
}

/* No condition can compare strings, so a second macro says which definition is in force. */
static yoke_status number_definition(yk_unit *unit, reading *file, size_t start) {
    const uint32_t line = unit->tokens[start].line;
    const char *name = unit->tokens[start + 2].name->text;
    YK_TRY(
        add_directive(unit, file, line, yk_arena_print(&unit->arena, "#undef yk_place_%s", name)));
    return add_directive(unit, file, line,
                         yk_arena_print(&unit->arena, "#define yk_place_%s %zu", name, start));
}

/* The name in an #include, or NULL if it takes a preprocessor to know. */
static const char *included_name(yk_unit *unit, const yk_token *operand) {
    const yk_token *end = yk_tokens_end(unit);
    if (operand == end)
        return NULL;
    if (operand->kind == YK_TOKEN_STRING && operand->name->size > 2)
        return yk_arena_print(&unit->arena, "%.*s", (int)operand->name->size - 2,
                              operand->name->text + 1);
    if (!yk_is(operand, "<"))
        return NULL;
    const char *name = "";
    for (operand++; operand < end && !yk_is(operand, ">") && strlen(name) < PATH_MAX; operand++)
        name = yk_arena_print(&unit->arena, "%s%s%s", name, operand->flags & YK_SPACED ? " " : "",
                              operand->name->text);
    return name;
}

static bool is_file(char path[PATH_MAX], const char *folder, size_t folder_size, const char *name,
                    struct stat *status) {
    const bool joined = folder_size && *name != '/';
    return snprintf(path, PATH_MAX, "%.*s%s%s", joined ? (int)folder_size : 0, folder,
                    joined && folder[folder_size - 1] != '/' ? "/" : "", name) < PATH_MAX &&
           stat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* Beside the file that includes it, in the include directories, then in the working directory. */
static bool find_file(const reader *all, const reading *file, const char *name, bool quoted,
                      char path[PATH_MAX], struct stat *status) {
    const char *slash = strrchr(file->path, '/');
    if (quoted && (slash || file->nesting) &&
        is_file(path, file->path, slash ? (size_t)(slash - file->path) + 1 : 0, name, status))
        return true;
    for (size_t i = 0; i < all->source->include_directory_count; i++) {
        const char *folder = all->source->include_directories[i];
        if (is_file(path, folder, strlen(folder), name, status))
            return true;
    }
    return is_file(path, "", 0, name, status);
}

static yoke_status identify(reader *all, const struct stat *status, size_t *identity) {
    for (*identity = 1; *identity < all->file_count; ++*identity) {
        if (all->files[*identity].device == status->st_dev &&
            all->files[*identity].inode == status->st_ino)
            return YOKE_SUCCESS;
    }
    if (all->file_count > YK_UNIT_MAX_FILES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s includes more than %d files", all->source->name,
                         YK_UNIT_MAX_FILES);
    all->files[all->file_count].device = status->st_dev;
    all->files[all->file_count++].inode = status->st_ino;
    return YOKE_SUCCESS;
}

static yoke_status read_file(reader *all, reading *file) {
    char *text = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(file->path, YK_UNIT_MAX_BYTES, &text, &size));
    all->unit->included_hash = XXH3_64bits_withSeed(text, size, all->unit->included_hash);
    all->files[file->identity].open = true;
    const yoke_status status = read_text(all, file, text, size);
    all->files[file->identity].open = false;
    free(text);
    return status;
}

static yoke_status include_file(reader *all, reading *file, uint32_t line, const char *name,
                                bool quoted) {
    yk_unit *unit = all->unit;
    if (!name)
        return add_error(unit, file, line, "write the file's name, or a macro that is one string",
                         "#include");
    char path[PATH_MAX];
    struct stat status;
    if (!find_file(all, file, name, quoted, path, &status))
        return add_error(unit, file, line, "no such file in the include directories", name);
    reading inner = {.path = path, .nesting = file->nesting + 1};
    YK_TRY(identify(all, &status, &inner.identity));
    if (all->files[inner.identity].open)
        return all->files[inner.identity].guarded
                   ? YOKE_SUCCESS
                   : add_error(unit, file, line, "it includes itself; give it a guard", name);
    if (inner.nesting > MAX_INCLUDE_NESTING || ++all->included > 16 * YK_UNIT_MAX_FILES)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%s:%u: files are included more than %d deep, or more than %d times",
                         file->path, line, MAX_INCLUDE_NESTING, 16 * YK_UNIT_MAX_FILES);
    return read_file(all, &inner);
}

/* Includes each file that the macro may name, under a condition. */
static yoke_status include_each(reader *all, reading *file, uint32_t line, const yk_name *macro) {
    yk_unit *unit = all->unit;
    const size_t end = unit->token_count;
    const char *word = "if";
    for (size_t i = 1; i + 3 < end; i++) {
        if (!defines(unit->tokens + i, macro))
            continue;
        YK_TRY(add_directive(
            unit, file, line,
            yk_arena_print(&unit->arena, "#%s yk_place_%s == %zu", word, macro->text, i)));
        YK_TRY(include_file(all, file, line, included_name(unit, unit->tokens + i + 3), true));
        word = "elif";
    }
    YK_TRY(add_directive(unit, file, line, "#else"));
    YK_TRY(include_file(all, file, line, NULL, true));
    return add_directive(unit, file, line, "#endif");
}

/* Replaces the directive at `start` by the file's tokens. */
static yoke_status include(reader *all, reading *file, size_t start) {
    yk_unit *unit = all->unit;
    const uint32_t line = unit->tokens[start].line;
    const yk_token *operand = unit->tokens + start + 2;
    const bool by_macro = operand + 1 == yk_tokens_end(unit) && is_string_macro(unit, operand);
    const char *name = included_name(unit, operand);
    unit->token_count = start;
    return by_macro ? include_each(all, file, line, operand->name)
                    : include_file(all, file, line, name, name && !yk_is(operand, "<"));
}

/* The text is all in one file by the time that a compiler sees it, so it needs a guard instead. */
static yoke_status guard_once(reader *all, reading *file, size_t start) {
    yk_unit *unit = all->unit;
    const uint32_t line = unit->tokens[start].line;
    unit->token_count = start;
    if (file->close_guard)
        return YOKE_SUCCESS;
    file->close_guard = all->files[file->identity].guarded = true;
    YK_TRY(add_directive(unit, file, line,
                         yk_arena_print(&unit->arena, "#ifndef yk_once_%zu", file->identity)));
    return add_directive(unit, file, line,
                         yk_arena_print(&unit->arena, "#define yk_once_%zu", file->identity));
}

static yoke_status renumber(yk_unit *unit, reading *file, size_t start, const yk_token *number) {
    const yk_token *name = number + 1;
    file->line_shift += (uint32_t)strtoul(number->name->text, NULL, 10) - number->line - 1;
    const bool named =
        name < yk_tokens_end(unit) && name->kind == YK_TOKEN_STRING && name->name->size > 1;
    unit->token_count = start;
    if (named)
        return name_file(unit, file, name->name->text + 1, name->name->size - 2);
    YK_TRY(YK_RESERVE(unit->files, unit->file_capacity, unit->file_count + 1));
    unit->files[unit->file_count] = unit->files[file->file];
    file->file = (uint32_t)unit->file_count++;
    return YOKE_SUCCESS;
}

/* Acts on the directive that the array ends with. */
static yoke_status end_directive(reader *all, reading *file, size_t start, bool first) {
    yk_unit *unit = all->unit;
    const yk_token *word = unit->tokens + start + 1;
    const size_t count = unit->token_count - start;
    if (count < 2) {
        unit->token_count = start;
        return YOKE_SUCCESS;
    }
    if (first && (yk_is(word, "ifndef") || yk_is(word, "if")))
        all->files[file->identity].guarded = true;
    if (yk_is(word, "include"))
        return include(all, file, start);
    if (count == 4 && yk_is(word, "define") && word[2].kind == YK_TOKEN_STRING)
        return number_definition(unit, file, start);
    if (word->kind == YK_TOKEN_NUMBER)
        return renumber(unit, file, start, word);
    if (count > 2 && yk_is(word, "line") && word[1].kind == YK_TOKEN_NUMBER)
        return renumber(unit, file, start, word + 1);
    if (count > 2 && yk_is(word, "pragma") && yk_is(word + 1, "once"))
        return guard_once(all, file, start);
    return YOKE_SUCCESS;
}

static yoke_status read_tokens(reader *all, reading *file) {
    yk_unit *unit = all->unit;
    const size_t first = unit->token_count;
    for (size_t directive = 0;;) {
        const yk_lexeme lexeme = yk_lexer_next(&file->lexer);
        if (lexeme.starts_line && directive) {
            YK_TRY(end_directive(all, file, directive, directive == first));
            directive = 0;
        }
        if (!lexeme.kind)
            break;
        const bool starts = lexeme.starts_line && lexeme.size == 1 && *lexeme.text == '#';
        if (starts)
            directive = unit->token_count;
        YK_TRY(add_token(unit, file, lexeme,
                         (starts ? YK_DIRECTIVE_START : 0) | (directive ? YK_IN_DIRECTIVE : 0)));
    }
    const uint32_t line = file->lexer.line + file->line_shift;
    if (file->lexer.open_comment)
        return yoke_fail(YOKE_ERROR_BUILD, "%s:%u: error: the comment has no end", file->path,
                         line);
    return file->close_guard ? add_directive(unit, file, line, "#endif") : YOKE_SUCCESS;
}

static yoke_status read_text(reader *all, reading *file, const char *text, size_t size) {
    all->bytes += size;
    if (all->bytes > YK_UNIT_MAX_BYTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s with its includes exceeds the limit of %d bytes",
                         all->source->name, YK_UNIT_MAX_BYTES);
    /* Some tools count the NUL that ends a text. */
    for (size_t at = strlen(text); at < size; at++) {
        if (text[at])
            return yoke_fail(YOKE_ERROR_BUILD, "%s has a NUL byte; save it as UTF-8 text",
                             file->path);
    }
    YK_TRY(name_file(all->unit, file, file->path, strlen(file->path)));
    yoke_status status = yk_lexer_start(&file->lexer, text);
    if (!status)
        status = read_tokens(all, file);
    yk_lexer_clear(&file->lexer);
    return status;
}

static yoke_status read_define(reader *all, const char *define) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
    const size_t name = strspn(define, letters);
    const size_t head = strcspn(define, "=");
    if (!name || (*define >= '0' && *define <= '9') || (name != head && define[name] != '(') ||
        strpbrk(define, "\r\n") || define[strlen(define) - 1] == '\\')
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the define \"%s\" is not NAME or NAME=VALUE on one line", define);
    const char *text = yk_arena_print(&all->unit->arena, "#define %.*s %s", (int)head, define,
                                      define[head] ? define + head + 1 : "1");
    reading file = {.path = "<defines>"};
    return read_text(all, &file, text, strlen(text));
}

static yoke_status read_all(reader *all) {
    reading file = {.path = all->source->name};
    YK_TRY(add_token(all->unit, &file, (yk_lexeme){.text = ""}, 0));
    for (size_t i = 0; i < all->source->define_count; i++)
        YK_TRY(read_define(all, all->source->defines[i]));
    YK_TRY(read_text(all, &file, all->source->bytes, all->source->size));
    return yk_arena_status(&all->unit->arena);
}

yoke_status yk_read_source(yk_unit *unit, const yk_source *source) {
    reader *all = calloc(1, sizeof *all);
    if (!all)
        return yk_out_of_memory();
    all->unit = unit;
    all->source = source;
    all->file_count = 1;
    const yoke_status status = read_all(all);
    free(all);
    return status;
}
