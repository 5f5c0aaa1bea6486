/* structure.c: a reducible flow graph as a tree.

   The tree follows the dominator tree.  A block that several edges reach, or that a loop exits
   to, is placed after a STMT_BLOCK, which those edges leave.  Every list ends in a jump. */
#include "passes/ir/loop.h"
#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

struct node {
    struct block *block;
    bool is_seen, is_header, is_follower;
    int order; /* In reverse postorder. */
    struct list predecessors;
    struct node *dominator;
    struct node *header; /* Of the innermost loop around it, itself excluded. */
    /* The nodes placed after its code, inside and outside the loop that it heads, in order. */
    struct list inner_followers, outer_followers;
    struct stmt *loop, *label;
};

struct graph {
    struct region *r;
    struct node *nodes;    /* By block. */
    struct list postorder; /* struct node */
    struct stmt *whole;    /* The block that the exit leaves. */
};

static struct node *successor(const struct graph *g, const struct node *node, int side)
{
    return node->block->next[side] ? &g->nodes[node->block->next[side]->id] : NULL;
}

static struct node *in_order(const struct graph *g, int order)
{
    return g->postorder.items[g->postorder.count - 1 - order];
}

static void search(struct graph *g, struct node *node)
{
    node->is_seen = true;
    for (int side = 1; side >= 0; side--) {
        struct node *next = successor(g, node, side);
        if (!next)
            continue;
        list_add(g->r->arena, &next->predecessors, node);
        if (!next->is_seen)
            search(g, next);
    }
    list_add(g->r->arena, &g->postorder, node);
}

static struct node *common_dominator(struct node *a, struct node *b)
{
    while (a && b && a != b) {
        if (a->order > b->order)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* In a reducible graph the forward edges alone decide dominance, so one sweep is enough. */
static void find_dominators(struct graph *g)
{
    for (int order = 1; order < g->postorder.count; order++) {
        struct node *node = in_order(g, order);
        int forward_edges = 0;
        FOR_EACH_ITEM (struct node, from, node->predecessors)
            if (from->order < order)
                node->dominator = forward_edges++ ? common_dominator(node->dominator, from) : from;
        node->is_follower = forward_edges > 1;
    }
}

static void add_to_loop(struct node *header, struct node *node)
{
    while (node->header && node != header)
        node = node->header;
    if (node == header)
        return;
    node->header = header;
    FOR_EACH_ITEM (struct node, from, node->predecessors)
        add_to_loop(header, from);
}

/* Inner loops come first in postorder.  Return false if a loop has two entries. */
static bool find_loops(struct graph *g)
{
    FOR_EACH_ITEM (struct node, node, g->postorder) {
        FOR_EACH_ITEM (struct node, from, node->predecessors) {
            if (from->order < node->order)
                continue;
            if (common_dominator(from, node) != node)
                return false;
            node->is_header = true;
            add_to_loop(node, from);
        }
    }
    return true;
}

static bool loop_contains(const struct node *header, const struct node *node)
{
    while (node && node != header)
        node = node->header;
    return node != NULL;
}

static void place_followers(struct graph *g)
{
    for (int order = 1; order < g->postorder.count; order++) {
        struct node *node = in_order(g, order), *above = node->dominator, *left = NULL;
        for (struct node *header = above->is_header ? above : above->header;
             header && !loop_contains(header, node); header = header->header)
            left = header;
        if (left)
            list_add(g->r->arena, &left->outer_followers, node);
        else if (node->is_follower)
            list_add(g->r->arena, &above->inner_followers, node);
        node->is_follower |= left != NULL;
        if (node->is_follower)
            node->label = stmt_new(g->r, STMT_BLOCK, node->block->location);
    }
}

static struct stmt *node_tree(struct graph *g, struct node *node);

static struct stmt *edge_tree(struct graph *g, const struct node *from, struct node *to)
{
    if (!to)
        return stmt_jump(g->r, STMT_LEAVE, g->whole);
    if (to->order <= from->order)
        return stmt_jump(g->r, STMT_REPEAT, to->loop);
    return to->is_follower ? stmt_jump(g->r, STMT_LEAVE, to->label) : node_tree(g, to);
}

static struct stmt *followed_by(struct graph *g, struct stmt *code, struct list followers)
{
    FOR_EACH_ITEM (struct node, follower, followers) {
        follower->label->body = code;
        code = stmts_join(follower->label, node_tree(g, follower));
    }
    return code;
}

/* A loop is known by its first exit test, which stands on the line of its keyword. */
static struct location exit_location(const struct graph *g, const struct node *header)
{
    for (int order = header->order; order < g->postorder.count; order++) {
        const struct node *node = in_order(g, order);
        if (node->block->condition && loop_contains(header, node) &&
            (!loop_contains(header, successor(g, node, 0)) ||
             !loop_contains(header, successor(g, node, 1))))
            return node->block->location;
    }
    return g->r->location;
}

static struct stmt *new_loop(struct graph *g, const struct node *header)
{
    struct block *block = header->block;
    if (!block->loop) {
        block->loop = NEW(g->r->arena, struct loop);
        block->loop->location = exit_location(g, header);
        block->loop->unroll = block->unroll;
    }
    list_add(g->r->arena, &g->r->loops, block->loop);
    struct stmt *s = stmt_new(g->r, STMT_LOOP, block->loop->location);
    s->loop = block->loop;
    return s;
}

static struct stmt *node_tree(struct graph *g, struct node *node)
{
    const struct block *block = node->block;
    if (node->is_header)
        node->loop = new_loop(g, node);

    struct stmt *ending = edge_tree(g, node, successor(g, node, 0));
    if (block->condition)
        ending = stmt_if(g->r, block->location, block->condition, ending,
                         edge_tree(g, node, successor(g, node, 1)));
    struct stmt *code =
        stmts_join(stmts_copy(g->r, block->first), followed_by(g, ending, node->inner_followers));
    if (!node->is_header)
        return code;
    node->loop->body = code;
    return followed_by(g, node->loop, node->outer_followers);
}

static int nesting_depth(const struct graph *g)
{
    int deepest = 0;
    FOR_EACH_ITEM (struct node, node, g->postorder) {
        int depth = node->is_header;
        for (const struct node *outer = node->header; outer; outer = outer->header)
            depth++;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static int loop_count(const struct graph *g)
{
    int count = 0;
    FOR_EACH_ITEM (struct node, node, g->postorder)
        count += node->is_header;
    return count;
}

bool build_structure(struct region *r)
{
    struct graph g = {r, NEW_ARRAY(r->arena, struct node, r->blocks.count), {0}, NULL};
    FOR_EACH_ITEM (struct block, block, r->blocks)
        g.nodes[block->id].block = block;
    search(&g, &g.nodes[0]);
    for (int order = 0; order < g.postorder.count; order++)
        in_order(&g, order)->order = order;

    find_dominators(&g);
    if (!find_loops(&g))
        return refuse(r, WHY_JUMP, r->location, "a jump enters the middle of a loop");
    if (nesting_depth(&g) > MAX_NESTING)
        return refuse(r, WHY_TOO_COMPLEX, r->location, "loops are nested more than %d deep",
                      MAX_NESTING);
    if (loop_count(&g) > MAX_LOOPS)
        return refuse(r, WHY_TOO_LONG, r->location, "it has more than %d loops", MAX_LOOPS);
    place_followers(&g);

    r->loops = r->cells = r->derived = (struct list){0};
    g.whole = stmt_new(r, STMT_BLOCK, r->location);
    g.whole->body = node_tree(&g, &g.nodes[0]);
    r->body = g.whole;
    return true;
}
