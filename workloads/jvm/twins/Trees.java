package twins;

import trial.Parameters;
import trial.Workload;

/** Builds and walks binary trees beside a long-lived one. An operation is one node. */
public final class Trees extends Workload {
    private final int depth;
    private final Node longLivedTree;

    private static final class Node {
        final Node left;
        final Node right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        long countNodes() {
            return left == null ? 1 : 1 + left.countNodes() + right.countNodes();
        }
    }

    public Trees(Parameters parameters) {
        super(parameters);
        depth = parameters.get("depth");
        longLivedTree = buildTree(depth);
    }

    @Override
    protected long round() {
        long nodes = 0;
        for (int d = 4; d <= depth; d += 4) {
            nodes += buildAndWalk(d, 1L << (depth - d + 4));
        }
        return nodes;
    }

    @Override
    protected void finish() {
        mix(longLivedTree.countNodes());
    }

    private long buildAndWalk(int treeDepth, long treeCount) {
        long nodes = 0;
        for (long i = 0; i < treeCount; i++) {
            long count = buildTree(treeDepth).countNodes();
            mix(count);
            nodes += count;
        }
        return nodes;
    }

    private static Node buildTree(int depth) {
        if (depth == 0) {
            return new Node(null, null);
        }
        // Inside the arguments of `new`, the children would be allocated after their parent.
        Node left = buildTree(depth - 1);
        Node right = buildTree(depth - 1);
        return new Node(left, right);
    }
}
