package kith.peer;

/** A link's tag: the id of the host at its other end, with the link's traits in the low byte. */
final class Link {
    static final int EXTERNAL = 0;
    static final int SELF = 1;
    static final int INTRA_DIRECTORY = 2;
    static final int UP = 3;
    static final int DOWN = 4;
    static final int ACROSS = 5;

    static final int TYPE = 7;
    static final int STATIC = 8;
    /** The bits that decide where a link is counted, and the number of their values. */
    static final int KIND = TYPE | STATIC;
    static final int KINDS = STATIC + ACROSS + 1;
    /** A removed link stays, without this, to outvote older events. */
    static final int LIVE = 16;
    /** Set while a page's list is being applied. */
    static final int LISTED = 32;
    static final long HOST = ~0xFFL;

    private Link() {}

    static boolean isExternal(long tag) {
        return (tag & TYPE) == EXTERNAL;
    }

    static int kind(long tag) {
        return (int) tag & KIND;
    }

    static int reversed(int kind) {
        int type = kind & TYPE;
        return type == UP || type == DOWN ? kind ^ UP ^ DOWN : kind;
    }
}
