package twins;

import trial.Parameters;
import trial.Service;

/** A splay tree of large items, constantly relinked. An operation replaces one item. */
public final class Splay extends Service {
    private static final int OPS_PER_ROUND = 80;

    private final int payloadDepth;
    private Item root;

    private static final class Item {
        final long key;
        final Payload payload;
        Item left;
        Item right;

        Item(long key, Payload payload) {
            this.key = key;
            this.payload = payload;
        }
    }

    /** Refers to two more payloads or, in a leaf, to two arrays. */
    private static final class Payload {
        final Object left;
        final Object right;

        Payload(Object left, Object right) {
            this.left = left;
            this.right = right;
        }
    }

    public Splay(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        payloadDepth = parameters.get("depth");
        for (int i = parameters.get("nodes"); i > 0; i--) {
            insertItem();
        }
    }

    @Override
    protected void serve() {
        insertItem();
        long key = findPredecessorKey();
        removeKey(key);
        mix(key);
    }

    /** Leaves the new item at the root. */
    private void insertItem() {
        long key;
        do {
            key = next();
            root = splayTree(root, key);
        } while (root != null && root.key == key);

        Payload payload = newPayload(payloadDepth);
        Item item = new Item(key, payload);
        if (root != null && key < root.key) {
            item.left = root.left;
            item.right = root;
            root.left = null;
        } else if (root != null) {
            item.left = root;
            item.right = root.right;
            root.right = null;
        }
        root = item;
    }

    /** The root's own key if none is smaller. */
    private long findPredecessorKey() {
        Item greatest = root;
        for (Item item = root.left; item != null; item = item.right) {
            greatest = item;
        }
        return greatest.key;
    }

    private void removeKey(long key) {
        Item removed = splayTree(root, key);
        if (removed.left == null) {
            root = removed.right;
        } else {
            root = splayTree(removed.left, key);
            root.right = removed.right;
        }
    }

    /**
     * Returns the tree with the key, or else a neighbour of it, on top. The items passed on the way
     * down gather in a tree of smaller and a tree of greater keys, with no dummy item allocated.
     */
    private static Item splayTree(Item tree, long key) {
        if (tree == null) {
            return null;
        }
        Item top = tree;
        Item smaller = null;
        Item smallerEnd = null;
        Item greater = null;
        Item greaterEnd = null;
        while (key != top.key) {
            if (key < top.key) {
                if (top.left != null && key < top.left.key) {
                    top = rotateRight(top);
                }
                if (top.left == null) {
                    break;
                }
                if (greaterEnd == null) {
                    greater = top;
                } else {
                    greaterEnd.left = top;
                }
                greaterEnd = top;
                top = top.left;
            } else {
                if (top.right != null && key > top.right.key) {
                    top = rotateLeft(top);
                }
                if (top.right == null) {
                    break;
                }
                if (smallerEnd == null) {
                    smaller = top;
                } else {
                    smallerEnd.right = top;
                }
                smallerEnd = top;
                top = top.right;
            }
        }
        if (smallerEnd != null) {
            smallerEnd.right = top.left;
            top.left = smaller;
        }
        if (greaterEnd != null) {
            greaterEnd.left = top.right;
            top.right = greater;
        }
        return top;
    }

    private static Item rotateRight(Item parent) {
        Item child = parent.left;
        parent.left = child.right;
        child.right = parent;
        return child;
    }

    private static Item rotateLeft(Item parent) {
        Item child = parent.right;
        parent.right = child.left;
        child.left = parent;
        return child;
    }

    private static Payload newPayload(int depth) {
        Object left = depth == 0 ? new int[10] : newPayload(depth - 1);
        Object right = depth == 0 ? new byte[32] : newPayload(depth - 1);
        return new Payload(left, right);
    }
}
