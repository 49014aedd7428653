package twins;

import trial.Parameters;
import trial.Service;

/** Old nodes that exchange edges and labels. An operation is some rewiring and one new label. */
public final class Graph extends Service {
    private static final int OPS_PER_ROUND = 250;

    private final int rewires;
    private final int labelBytes;
    private final Node[] nodes;

    private static final class Node {
        Node left;
        Node right;
        byte[] label;

        Node(byte[] label) {
            this.label = label;
        }
    }

    public Graph(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        rewires = parameters.get("rewires");
        labelBytes = parameters.get("bytes");
        nodes = new Node[parameters.get("nodes")];
        for (int i = 0; i < nodes.length; i++) {
            byte[] label = Bytes.createFilled(labelBytes, next());
            nodes[i] = new Node(label);
        }
        for (Node node : nodes) {
            node.left = drawNode();
            node.right = drawNode();
        }
        // The rounds allocate too little to make the nodes old soon.
        System.gc();
    }

    @Override
    protected void serve() {
        for (int i = 0; i < rewires; i++) {
            rewireEdge(drawNode(), drawNode());
        }
        byte[] label = Bytes.createFilled(labelBytes, next());
        drawNode().label = label;
    }

    @Override
    protected void finish() {
        for (Node node : nodes) {
            mixLabel(node.left);
            mixLabel(node.right);
        }
    }

    private void rewireEdge(Node from, Node to) {
        if (below(2) == 0) {
            mixLabel(from.left);
            from.left = to;
        } else {
            mixLabel(from.right);
            from.right = to;
        }
        byte[] label = from.label;
        from.label = to.label;
        to.label = label;
    }

    private void mixLabel(Node node) {
        mix(Bytes.computeDigest(node.label));
    }

    private Node drawNode() {
        return nodes[below(nodes.length)];
    }
}
