/* The token pass: what macros and templates cannot do to make OpenCL C into C++.
 *
 * Each rule looks at a token and its neighbours, in code and in macro bodies alike, and leaves
 * whatever depends on types to the prelude. */
#ifndef YK_REWRITE_H
#define YK_REWRITE_H

#include "core/language/outline.h"

/* What a name that is taken in C++ gets in front of it. */
#define YK_RENAMED "yk_c_"

/* Fills the unit's edits. */
yoke_status yk_rewrite(yk_unit *unit);

/* The rules for one linked token. They are tried on every token, in this order. */
void yk_rewrite_word(yk_edits *edits, yk_token *token);
void yk_rewrite_space(yk_edits *edits, yk_token *token);
void yk_rewrite_operator(yk_edits *edits, yk_token *token);
bool yk_rewrite_vector(yk_edits *edits, yk_token *token); /* Whether it is a swizzle. */
void yk_rewrite_choice(yk_edits *edits, yk_token *token);
void yk_rewrite_initializer(yk_edits *edits, yk_token *token);
void yk_rewrite_helper(yk_edits *edits, yk_token *name);
void yk_rewrite_pointer(yk_edits *edits, yk_token *token);

/* These copy text, so they follow in a second pass. */
void yk_rewrite_type(yk_edits *edits, yk_token *token);
void yk_rewrite_block(yk_edits *edits, yk_token *token);

void yk_rewrite_kernels(yk_edits *edits);

/* Marks the names that may be members of a struct. */
void yk_find_members(yk_unit *unit);

/* Marks the names that may be pointers. */
void yk_find_pointers(yk_unit *unit);

/* The prelude's selector for a swizzle's name, or NULL. */
const char *yk_swizzle_selector(yk_arena *arena, const yk_name *name);

/* Whether the brace opens the members of a struct or a union. */
bool yk_opens_members(const yk_token *brace);

/* Whether the token is all of an argument of a macro that pastes. */
bool yk_may_be_pasted(const yk_token *token);

/* Whether both are in one stream, with no directive between them. */
bool yk_is_plain_span(const yk_token *first, const yk_token *last);

/* Makes the macro's user call its twin. */
void yk_call_twin(yk_edits *edits, const yk_token *use);

/* Removes the declarations that certainly need one of the `lacking` traits, and leaves an empty
 * kernel for each such kernel, so that the others can be built. */
void yk_drop_lacking(yk_edits *edits, uint32_t lacking, bool as_opencl);

/* Sets the signature's refusal if the target lacks what its kernel needs or requires. */
yoke_status yk_refuse_lacking(const yoke_target *target, uint32_t traits, yk_signature *signature);

uint32_t yk_lacking_traits(const yoke_target *target);
bool yk_has_sub_group_size(const yoke_target *target, uint32_t size);

#endif
