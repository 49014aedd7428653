package trial;

/**
 * A cache line ahead of a subclass's fields. A collector may copy two threads' workloads next to
 * each other, and their counters must not share a line then.
 */
abstract class Padding {
    private int afterHeader;
    private long word0, word1, word2, word3, word4, word5, word6, word7;
}
