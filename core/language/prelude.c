#include "core/language/prelude.h"

#include "core/base/error.h"

static const char base_text[] = {
#include "base.hpp.inc"
};
static const char host_text[] = {
#include "host.hpp.inc"
};
static const char gpu_text[] = {
#include "gpu.hpp.inc"
};
static const char kernel_text[] = {
#include "kernel.hpp.inc"
};
static const char notes_text[] = {
#include "notes.hpp.inc"
};
static const char host_entry_text[] = {
#include "host_entry.hpp.inc"
};
static const char gpu_entry_text[] = {
#include "gpu_entry.hpp.inc"
};
static const char vector_text[] = {
#include "vector.hpp.inc"
};
static const char swizzle_text[] = {
#include "swizzle.hpp.inc"
};
static const char generic_text[] = {
#include "generic.hpp.inc"
};
static const char math_text[] = {
#include "math.hpp.inc"
};
static const char native_text[] = {
#include "native.hpp.inc"
};
static const char geometric_text[] = {
#include "geometric.hpp.inc"
};
static const char integer_text[] = {
#include "integer.hpp.inc"
};
static const char relational_text[] = {
#include "relational.hpp.inc"
};
static const char convert_text[] = {
#include "convert.hpp.inc"
};
static const char memory_text[] = {
#include "memory.hpp.inc"
};
static const char atomic_text[] = {
#include "atomic.hpp.inc"
};
static const char sub_group_text[] = {
#include "sub_group.hpp.inc"
};
static const char printf_text[] = {
#include "printf.hpp.inc"
};
static const char pointer_text[] = {
#include "pointer.hpp.inc"
};
static const char constants_text[] = {
#include "constants.hpp.inc"
};
static const char user_text[] = {
#include "user.hpp.inc"
};
const char yk_opencl_range_text[] = {
#include "range.cl.inc"
};
const char yk_opencl_atomic_text[] = {
#include "atomic.cl.inc"
};

typedef enum part {
    BASE,
    HOST,
    GPU,
    KERNEL,
    NOTES,
    HOST_ENTRY,
    GPU_ENTRY,
    VECTOR,
    SWIZZLE,
    GENERIC,
    MATH,
    NATIVE,
    GEOMETRIC,
    INTEGER,
    RELATIONAL,
    CONVERT,
    MEMORY,
    ATOMIC,
    SUB_GROUP,
    PRINTF,
    POINTER,
    CONSTANTS,
    USER,
    PART_COUNT
} part;

#define BIT(part) (UINT32_C(1) << (part))

enum {
    ALWAYS = BIT(BASE) | BIT(KERNEL) | BIT(USER),
    ON_HOST = BIT(HOST) | BIT(HOST_ENTRY),
    ON_GPU = BIT(GPU) | BIT(GPU_ENTRY),
    PRUNED =
        BIT(GENERIC) | BIT(MATH) | BIT(NATIVE) | BIT(GEOMETRIC) | BIT(INTEGER) | BIT(RELATIONAL)
};

/* In the order in which they are written, so each needs only earlier ones. A part lists the names
 * that it is needed for in a comment, after "Provides:". */
static const struct {
    const char *text;
    uint32_t needs;
} parts[PART_COUNT] = {
    [BASE] = {base_text, 0},
    [HOST] = {host_text, 0},
    [GPU] = {gpu_text, 0},
    [KERNEL] = {kernel_text, 0},
    [NOTES] = {notes_text, 0},
    [HOST_ENTRY] = {host_entry_text, 0},
    [GPU_ENTRY] = {gpu_entry_text, 0},
    [VECTOR] = {vector_text, 0},
    [SWIZZLE] = {swizzle_text, BIT(VECTOR)},
    [GENERIC] = {generic_text, 0},
    [MATH] = {math_text, BIT(GENERIC)},
    [NATIVE] = {native_text, BIT(MATH)},
    [GEOMETRIC] = {geometric_text, BIT(MATH)},
    [INTEGER] = {integer_text, BIT(GENERIC)},
    [RELATIONAL] = {relational_text, BIT(GENERIC)},
    [CONVERT] = {convert_text, BIT(GENERIC)},
    [MEMORY] = {memory_text, BIT(GENERIC)},
    [ATOMIC] = {atomic_text, 0},
    [SUB_GROUP] = {sub_group_text, BIT(GENERIC)},
    [PRINTF] = {printf_text, BIT(GENERIC)},
    [POINTER] = {pointer_text, 0},
    [CONSTANTS] = {constants_text, 0},
    [USER] = {user_text, 0},
};

static const char *const elements[] = {"char", "uchar", "short", "ushort", "int",
                                       "uint", "long",  "ulong", "float",  "double"};
static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};

/* Families such as convert_int4_sat_rte are macros, which are written only if they may be used. */
typedef struct family_visit {
    const yk_unit *unit;
    FILE *out; /* NULL while choosing. */
    uint32_t parts;
} family_visit;

/* A name that only a condition asks about is in no stream, and so has no uses. */
static bool may_use(const yk_unit *unit, const char *text, size_t size) {
    const yk_name *name = yk_name_find(&unit->names, text, size);
    return (name && (name->uses || !(name->shapes & YK_SHAPE_KNOWN))) ||
           yk_is_spellable(unit, text, size);
}

typedef struct member {
    char name[40];
    char function[64];
} member;

#define PRINT(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)

static void visit_member(family_visit *visit, const member *one, part home, size_t width) {
    yk_name *name = yk_name_find(&visit->unit->names, one->name, strlen(one->name));
    if (!may_use(visit->unit, one->name, strlen(one->name)) ||
        (name && (name->shapes & YK_SHAPE_FUNCTION)))
        return;
    visit->parts |= BIT(home) | (width ? BIT(VECTOR) : 0);
    if (visit->out)
        fprintf(visit->out, "#define %s(...) (yk::%s(__VA_ARGS__))\n", one->name, one->function);
    else if (name)
        name->words |= YK_WORD_BUILT_IN;
}

static void visit_conversions(family_visit *visit, const char *element, size_t w) {
    const char *count = w ? widths[w] : "1";
    member one;
    PRINT(one.name, "as_%s%s", element, widths[w]);
    PRINT(one.function, "reinterpret<%s%s>", element, widths[w]);
    visit_member(visit, &one, CONVERT, w);
    for (size_t r = 0; r < 2 * YK_COUNT(roundings); r++) {
        PRINT(one.name, "convert_%s%s%s%s", element, widths[w], r % 2 ? "_sat" : "",
              roundings[r / 2]);
        PRINT(one.function, "convert<%s, %s, %zu, %zu>", element, count, r % 2, r / 2);
        visit_member(visit, &one, CONVERT, w);
    }
}

static void visit_loads(family_visit *visit, size_t w) {
    const char *count = w ? widths[w] : "1";
    member one;
    for (int store = 0; store < 2; store++) {
        const char *verb = store ? "store" : "load";
        PRINT(one.name, "v%s%s", verb, count);
        PRINT(one.function, "%s<%s>", verb, count);
        visit_member(visit, &one, MEMORY, w);
        for (size_t r = 0; r < (store ? 2 * YK_COUNT(roundings) : 2); r++) {
            PRINT(one.name, "v%s%s_half%s%s", verb, r % 2 ? "a" : "", widths[w], roundings[r / 2]);
            PRINT(one.function, "%s_half<%s, %zu, %zu>", verb, count, r % 2, r / 2);
            visit_member(visit, &one, MEMORY, w);
        }
    }
}

static uint32_t visit_families(const yk_unit *unit, FILE *out) {
    family_visit visit = {unit, out, 0};
    for (size_t w = 0; w < YK_COUNT(widths); w++) {
        for (size_t e = 0; e < YK_COUNT(elements); e++)
            visit_conversions(&visit, elements[e], w);
        visit_loads(&visit, w);
    }
    return visit.parts;
}

/* Marks the part's names, and returns whether the source has any. */
static bool mark_provided(yk_unit *unit, const char *text) {
    static const char heading[] = "Provides:";
    const char *at = strstr(text, heading);
    bool used = false;
    for (at = at ? at + strlen(heading) : "/"; *(at += strspn(at, " *\n")) != '/';) {
        const size_t size = strcspn(at, " \n");
        yk_name *name = yk_name_find(&unit->names, at, size);
        used |= may_use(unit, at, size);
        if (name)
            name->words |= YK_WORD_BUILT_IN;
        at += size;
    }
    return used;
}

void yk_prelude_choose(yk_unit *unit) {
    unit->parts = ALWAYS | visit_families(unit, NULL);
    for (part p = 0; p < PART_COUNT; p++) {
        if (mark_provided(unit, parts[p].text))
            unit->parts |= BIT(p);
    }
    for (const yk_name *name = unit->names.newest; name; name = name->older) {
        if ((name->shapes & YK_SHAPE_VECTOR) && (name->shapes & YK_SHAPE_KNOWN) &&
            may_use(unit, name->text, name->size))
            unit->parts |= BIT(VECTOR);
    }
    for (const yk_token *token = unit->tokens; token < yk_tokens_end(unit); token++) {
        if (yk_is(token, "void") && !yk_is_identifier(token->next) && !yk_is(token->next, ")"))
            unit->parts |= BIT(POINTER);
    }
    for (int p = PART_COUNT - 1; p >= 0; p--)
        unit->parts |= unit->parts & BIT(p) ? parts[p].needs : 0;
}

bool yk_prelude_has_vectors(const yk_unit *unit) {
    return unit->parts & BIT(VECTOR);
}

/* Parsing every function of a part would take longer than compiling a small kernel. So an item that
 * starts a line with YK_MACRO(name, in a PRUNED part, is written only if the
 * source or a later line has that name. The words of those lines are kept as bits of a hash: a
 * clash only costs time. */
enum { WORD_BITS = 1 << 14, MAX_ITEMS = 512 };

typedef struct pruning {
    const yk_unit *unit;
    uint8_t words[WORD_BITS / 8];
    struct {
        const char *start, *end;
    } skipped[MAX_ITEMS]; /* The last first. */
    size_t skipped_count;
} pruning;

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";

static void note_words(pruning *all, const char *at, const char *end) {
    while (at < end) {
        const size_t size = strspn(at, letters);
        const size_t bit = XXH3_64bits(at, size) % WORD_BITS;
        all->words[bit / 8] |= (uint8_t)(1U << bit % 8);
        if (strncmp(at, "/*", 2) == 0 || strncmp(at, "//", 2) == 0)
            at = strstr(at, at[1] == '*' ? "*/" : "\n");
        at += size ? size : 1;
    }
}

static bool is_wanted(const pruning *all, const char *item) {
    static const char *const prefixes[] = {"", "native_", "half_"};
    const char *name = item + strspn(item, letters) + 1;
    name += strspn(name, " \n");
    const int size = (int)strspn(name, letters);
    const size_t bit = XXH3_64bits(name, (size_t)size) % WORD_BITS;
    bool wanted = all->words[bit / 8] >> bit % 8 & 1;
    for (size_t i = 0; i < YK_COUNT(prefixes) && !wanted; i++) {
        char text[64];
        wanted = may_use(all->unit, text, (size_t)PRINT(text, "%s%.*s", prefixes[i], size, name));
    }
    return wanted;
}

static const char *item_end(const char *at) {
    for (int depth = 0;; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ')' && !depth)
            return at + 1;
    }
}

static void prune(pruning *all, const char *text) {
    const char *end = text + strlen(text);
    for (const char *at = end; at > text; at--) {
        if (at[-1] != '\n' || strncmp(at, "YK_", 3) != 0)
            continue;
        const char *after = item_end(at);
        note_words(all, after, end);
        end = after;
        if (!is_wanted(all, at) && all->skipped_count < MAX_ITEMS) {
            all->skipped[all->skipped_count].start = end = at;
            all->skipped[all->skipped_count++].end = after;
        }
    }
    note_words(all, text, end);
}

static void write_part(pruning *all, const char *text, FILE *out) {
    const char *end = text + strlen(text);
    for (; all->skipped_count; all->skipped_count--) {
        const char *start = all->skipped[all->skipped_count - 1].start;
        if ((uintptr_t)start < (uintptr_t)text || (uintptr_t)start >= (uintptr_t)end)
            break;
        fwrite(text, 1, (size_t)(start - text), out);
        text = all->skipped[all->skipped_count - 1].end;
    }
    fputs(text, out);
}

void yk_prelude_add_swizzles(yk_unit *unit) {
    unit->parts |= BIT(SWIZZLE);
}

void yk_prelude_write(const yk_unit *unit, yk_platform platform, bool loose, FILE *out) {
    const uint32_t chosen = (unit->parts & ~(uint32_t)(ON_HOST | ON_GPU)) |
                            (platform == YK_PLATFORM_HOST ? ON_HOST : ON_GPU) |
                            (loose ? BIT(POINTER) : 0);
    pruning all = {.unit = unit};
    for (int p = PART_COUNT - 1; p >= 0; p--) {
        if (chosen & PRUNED & BIT(p))
            prune(&all, parts[p].text);
    }
    fputs("#line 1 \"<prelude>\"\n", out);
    for (part p = 0; p < PART_COUNT; p++) {
        if (chosen & BIT(p))
            write_part(&all, parts[p].text, out);
    }
    visit_families(unit, out);
}

XXH64_hash_t yk_prelude_hash(void) {
    XXH64_hash_t hash = XXH3_64bits(YK_VERSION, sizeof YK_VERSION);
    for (part p = 0; p < PART_COUNT; p++)
        hash = XXH3_64bits_withSeed(parts[p].text, strlen(parts[p].text), hash);
    hash = XXH3_64bits_withSeed(yk_opencl_range_text, sizeof yk_opencl_range_text, hash);
    return XXH3_64bits_withSeed(yk_opencl_atomic_text, sizeof yk_opencl_atomic_text, hash);
}
