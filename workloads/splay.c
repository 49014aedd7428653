/* A splay tree whose items carry payloads of many small objects. Each operation rewires old items.
 */
#include "tree.h"

enum { NODES, DEPTH };
enum { PAYLOAD = 2 };
enum { ROUND_OPERATIONS = 80 };

static const gc_type ITEM = {.tag = 1, .refs = 3, .u64s = 1}; /* left, right, payload; key */
static const gc_type BRANCH = {.tag = 2, .refs = 2};

static inline gc_ref new_payload(gc_mutator *mutator, unsigned depth)
{
    if (depth)
        return tree_build_parent(mutator, &BRANCH, new_payload, depth);
    gc_root numbers = gc_root_push(mutator, must(gc_new_bytes(mutator, 10 * sizeof(uint32_t), 0)));
    gc_ref text = must(gc_new_bytes(mutator, 32, 0));
    return must(gc_new(mutator, &BRANCH, (gc_ref[]){gc_root_pop(mutator, numbers), text}));
}

static uint64_t get_key(gc_ref item)
{
    return *gc_u64(item, &ITEM, 0);
}

GC_INLINE gc_ref get_child(gc_mutator *mutator, gc_ref item, size_t side)
{
    return gc_load(mutator, gc_field(item, side));
}

GC_INLINE void set_child(gc_mutator *mutator, gc_ref item, size_t side, gc_ref value)
{
    gc_store(mutator, gc_field(item, side), value);
}

/* The items passed on one side of the search path. New ones are linked to `innermost`. */
struct side_tree {
    gc_ref root, innermost;
};

GC_INLINE void link_item(gc_mutator *mutator, struct side_tree *side_tree, size_t inner_side,
                         gc_ref item)
{
    if (gc_is_null(side_tree->innermost))
        side_tree->root = item;
    else
        set_child(mutator, side_tree->innermost, inner_side, item);
    side_tree->innermost = item;
}

/* Top-down: returns the new root, which is the item with the key or a neighbour of where it would
 * be. */
static gc_ref splay_tree(gc_mutator *mutator, gc_ref item, uint64_t key)
{
    struct side_tree side_trees[2] = {0};
    while (key != get_key(item)) {
        size_t side = key < get_key(item) ? LEFT : RIGHT;
        gc_ref child = get_child(mutator, item, side);
        if (!gc_is_null(child) && (side == LEFT ? key < get_key(child) : key > get_key(child))) {
            set_child(mutator, item, side, get_child(mutator, child, !side));
            set_child(mutator, child, !side, item);
            item = child;
            child = get_child(mutator, item, side);
        }
        if (gc_is_null(child))
            break;
        link_item(mutator, &side_trees[!side], side, item);
        item = child;
    }
    for (size_t side = LEFT; side <= RIGHT; side++) {
        link_item(mutator, &side_trees[side], !side, get_child(mutator, item, side));
        set_child(mutator, item, side, side_trees[side].root);
    }
    return item;
}

/* Returns whether the key is in the tree. */
static bool find_key(struct instance *instance, uint64_t key)
{
    if (gc_is_null(gc_root_get(instance->kept)))
        return false;
    gc_root_set(instance->kept, splay_tree(instance->mutator, gc_root_get(instance->kept), key));
    return get_key(gc_root_get(instance->kept)) == key;
}

/* The new item becomes the root. */
static void insert_item(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    uint64_t key = next(instance);
    while (find_key(instance, key))
        key = next(instance);
    gc_ref payload = new_payload(mutator, (unsigned)instance->params[DEPTH]);
    gc_ref item = must(gc_new(mutator, &ITEM, (gc_ref[]){GC_NULL, GC_NULL, payload}));
    *gc_u64(item, &ITEM, 0) = key;

    gc_ref root = gc_root_get(instance->kept);
    if (!gc_is_null(root)) {
        size_t side = key < get_key(root) ? LEFT : RIGHT;
        gc_init(mutator, gc_field(item, side), get_child(mutator, root, side));
        gc_init(mutator, gc_field(item, !side), root);
        set_child(mutator, root, side, GC_NULL);
    }
    gc_root_set(instance->kept, item);
}

GC_INLINE uint64_t find_predecessor_key(gc_mutator *mutator, gc_ref root)
{
    gc_ref greatest = root;
    for (gc_ref item = get_child(mutator, root, LEFT); !gc_is_null(item);
         item = get_child(mutator, item, RIGHT))
        greatest = item;
    return get_key(greatest);
}

GC_INLINE void remove_key(struct instance *instance, uint64_t key)
{
    gc_mutator *mutator = instance->mutator;
    gc_ref item = splay_tree(mutator, gc_root_get(instance->kept), key);
    gc_ref root = get_child(mutator, item, RIGHT);
    gc_ref left = get_child(mutator, item, LEFT);
    if (!gc_is_null(left)) {
        left = splay_tree(mutator, left, key);
        set_child(mutator, left, RIGHT, root);
        root = left;
    }
    gc_root_set(instance->kept, root);
    gc_release_tree(mutator, get_child(mutator, item, PAYLOAD));
    gc_release(mutator, item);
}

static void set_up_instance(struct instance *instance)
{
    for (uint64_t i = 0; i < instance->params[NODES]; i++)
        insert_item(instance);
}

GC_INLINE void serve_request(struct instance *instance)
{
    insert_item(instance);
    uint64_t key = find_predecessor_key(instance->mutator, gc_root_get(instance->kept));
    remove_key(instance, key);
    mix(instance, key);
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "splay", .version = 1,
         .summary = "tracing: many small objects of middling life, and old objects rewired",
         .heap_bytes = 128 * GC_MIB,
         .params = {{"nodes", 8000, 0, 1 << 28, "the items in the tree"},
                    {"depth", 5, 0, 24, "the depth of an item's payload"}},
         .known = {.params = {{"nodes", 1000}},
                   .rounds = 200,
                   .heap_bytes = 24 * GC_MIB,
                   .ops = 16000,
                   .checksum = 0x357e7fc6e98a0219},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
