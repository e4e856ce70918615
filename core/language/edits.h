/* Changes to a unit's tokens, and writing the changed text.
 *
 * Text that is put in has no comma outside parentheses, since it may be in a macro's argument.
 *
 * A macro whose meaning depends on its user is written twice. Its twin, yk_twin_NAME, has further
 * edits, and the users that need them call it instead.
 */
#ifndef YK_EDITS_H
#define YK_EDITS_H

#include "core/compiler.h"
#include "core/language/token.h"

#include <stdio.h>

typedef struct yk_edits {
    const yk_unit *unit;
    yk_arena arena; /* Its status is that of all the functions below. */
    struct yk_edit **of_token;
    uint32_t *order; /* The token to write at each place. */
    bool twin;       /* While it is set, edits are for twins only. */
    struct yk_refusal *refusals;
    unsigned refusal_count;
} yk_edits;

typedef struct yk_refusal {
    struct yk_refusal *next;
    const char *marker; /* The undeclared name that the compiler stops at. */
    const char *message;
} yk_refusal;

yoke_status yk_edits_start(yk_edits *edits, const yk_unit *unit);
void yk_edits_clear(yk_edits *edits);

/* Texts are not copied. A text may hold whole lines, such as directives. */
void yk_replace(yk_edits *edits, const yk_token *token, const char *text);
void yk_remove(yk_edits *edits, const yk_token *first, const yk_token *last);
void yk_insert_before(yk_edits *edits, const yk_token *token, const char *text);
void yk_insert_after(yk_edits *edits, const yk_token *token, const char *text);

/* Wrappings nest by their extents, and of two with one extent the later is outside. */
void yk_wrap(yk_edits *edits, const yk_token *first, const yk_token *last, const char *open,
             const char *close);

/* Makes the build fail at the token with this message, unless a condition removes the token. */
void yk_refuse(yk_edits *edits, const yk_token *token, const char *message);

/* The tokens as they are edited so far, on one line, without directives. */
const char *yk_edited_text(yk_edits *edits, const yk_token *first, const yk_token *last);

/* Writes all the text, with each token at its own file and line. */
void yk_edits_write(const yk_edits *edits, bool name_files, FILE *out);

#endif
