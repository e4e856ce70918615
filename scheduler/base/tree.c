#include "scheduler/base/tree.h"

static uint64_t rank_of(const yk_tree_node *node) {
    uint64_t bits = (uintptr_t)node * 0x9E3779B97F4A7C15U;
    bits ^= bits >> 32;
    return bits * 0xBF58476D1CE4E5B9U;
}

static yk_tree_node **link_to(yk_tree *tree, const yk_tree_node *node) {
    yk_tree_node *parent = node->parent;
    return parent ? &parent->child[parent->child[1] == node] : &tree->root;
}

/* Exchanges the node with its parent, keeping the order. */
static void lift(yk_tree *tree, yk_tree_node *node) {
    yk_tree_node *parent = node->parent;
    const bool side = parent->child[1] == node;
    yk_tree_node *inner = node->child[!side];
    *link_to(tree, parent) = node;
    node->parent = parent->parent;
    node->child[!side] = parent;
    parent->parent = node;
    parent->child[side] = inner;
    if (inner)
        inner->parent = parent;
}

static yk_tree_node *neighbour(const yk_tree_node *node, bool side) {
    yk_tree_node *below = node->child[side];
    if (below) {
        while (below->child[!side])
            below = below->child[!side];
        return below;
    }
    while (node->parent && node->parent->child[side] == node)
        node = node->parent;
    return node->parent;
}

yk_tree_node *yk_tree_next(const yk_tree_node *node) {
    return neighbour(node, true);
}

yk_tree_node *yk_tree_previous(const yk_tree_node *node) {
    return neighbour(node, false);
}

void yk_tree_insert(yk_tree *tree, yk_tree_node *node, yk_tree_node *following) {
    const bool left = following && !following->child[0];
    yk_tree_node *parent = !following ? tree->last : left ? following : neighbour(following, false);
    *node = (yk_tree_node){.parent = parent};
    *(parent ? &parent->child[!left] : &tree->root) = node;
    if (following == tree->first)
        tree->first = node;
    if (!following)
        tree->last = node;
    while (node->parent && rank_of(node) > rank_of(node->parent))
        lift(tree, node);
}

void yk_tree_remove(yk_tree *tree, yk_tree_node *node) {
    if (tree->first == node)
        tree->first = neighbour(node, true);
    if (tree->last == node)
        tree->last = neighbour(node, false);
    while (node->child[0] && node->child[1])
        lift(tree, node->child[rank_of(node->child[1]) > rank_of(node->child[0])]);
    yk_tree_node *child = node->child[0] ? node->child[0] : node->child[1];
    *link_to(tree, node) = child;
    if (child)
        child->parent = node->parent;
}
