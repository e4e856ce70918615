/* An ordered set whose nodes lie inside their owners, so that it never allocates. It is a treap, in
 * which a hash of a node's address is its rank. Zero is an empty tree. */
#ifndef YK_TREE_H
#define YK_TREE_H

#include <yoke/types.h>

typedef struct yk_tree_node {
    struct yk_tree_node *parent, *child[2];
} yk_tree_node;

typedef struct yk_tree {
    yk_tree_node *first, *last, *root;
} yk_tree;

static inline void *yk_owner_at(const void *member, size_t offset) {
    return member ? (char *)member - offset : NULL;
}

/* The struct that holds this member; NULL for NULL. */
#define YK_OWNER(pointer, type, member) ((type *)yk_owner_at(pointer, offsetof(type, member)))

/* Puts `node` just before `following`, or last if that is NULL. */
void yk_tree_insert(yk_tree *tree, yk_tree_node *node, yk_tree_node *following);
void yk_tree_remove(yk_tree *tree, yk_tree_node *node);

/* NULL past the ends. */
yk_tree_node *yk_tree_next(const yk_tree_node *node);
yk_tree_node *yk_tree_previous(const yk_tree_node *node);

/* The first node for which `reaches` is true, or NULL. It must be true for all later ones too. */
static inline yk_tree_node *yk_tree_find(const yk_tree *tree,
                                         bool (*reaches)(const yk_tree_node *node, const void *key),
                                         const void *key) {
    yk_tree_node *found = NULL;
    for (yk_tree_node *node = tree->root; node;) {
        const bool reached = reaches(node, key);
        found = reached ? node : found;
        node = node->child[!reached];
    }
    return found;
}

#endif
