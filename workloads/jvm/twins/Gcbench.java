package twins;

import trial.Parameters;
import trial.Sink;
import trial.Workload;

/** Builds trees from the top and from the bottom, beside old data. An operation is one node. */
public final class Gcbench extends Workload {
    private static final int ARRAY_LENGTH = 500_000;

    private final int depth;
    private final Node longLivedTree;
    private final double[] array;

    private static final class Node {
        Node left;
        Node right;
        int first;
        int second;

        long countNodes() {
            return left == null ? 1 : 1 + left.countNodes() + right.countNodes();
        }
    }

    public Gcbench(Parameters parameters) {
        super(parameters);
        depth = parameters.get("depth");
        longLivedTree = createTopDown(depth);
        array = new double[ARRAY_LENGTH];
        for (int i = 0; i < array.length; i++) {
            array[i] = i;
        }
    }

    @Override
    protected long round() {
        long nodes = 0;
        for (int d = 4; d <= depth; d += 2) {
            long treeCount = 2 * getNodeCount(depth + 2) / getNodeCount(d);
            buildTopDown(d, treeCount);
            buildBottomUp(d, treeCount);
            nodes += 2 * treeCount * getNodeCount(d);
        }
        return nodes;
    }

    @Override
    protected void finish() {
        mix(longLivedTree.countNodes());
        mix((long) array[1000]);
    }

    private void buildTopDown(int treeDepth, long treeCount) {
        for (long i = 1; i < treeCount; i++) {
            Sink.consume(createTopDown(treeDepth));
        }
        mix(createTopDown(treeDepth).countNodes());
    }

    private void buildBottomUp(int treeDepth, long treeCount) {
        for (long i = 1; i < treeCount; i++) {
            Sink.consume(createBottomUp(treeDepth));
        }
        mix(createBottomUp(treeDepth).countNodes());
    }

    private static long getNodeCount(int depth) {
        return (2L << depth) - 1;
    }

    private static Node createTopDown(int depth) {
        Node root = new Node();
        populateSubtree(root, depth);
        return root;
    }

    private static void populateSubtree(Node parent, int depth) {
        if (depth > 0) {
            parent.left = new Node();
            parent.right = new Node();
            populateSubtree(parent.left, depth - 1);
            populateSubtree(parent.right, depth - 1);
        }
    }

    private static Node createBottomUp(int depth) {
        if (depth == 0) {
            return new Node();
        }
        Node left = createBottomUp(depth - 1);
        Node right = createBottomUp(depth - 1);
        Node parent = new Node();
        parent.left = left;
        parent.right = right;
        return parent;
    }
}
