package kith.peer;

import it.unimi.dsi.fastutil.longs.LongArrays;

/** One URL's row: its outlinks, and what must be recounted if it is crawled or goes. */
final class Page extends Rows.Row {
    /** Further inlinks from other hosts get a key each, so that a hub's row stays small. */
    static final int INLINKS_IN_ROW = 32;
    private static final int STRIDE = 3;

    boolean crawled;
    boolean hasSpilled;
    int spelling;
    /** Of the newest event that decided `crawled`, and the newest that replaced all links. */
    long crawledMs;
    long listedMs;
    /** Target, tag and time of each outlink, in the order of the targets. */
    private long[] links = LongArrays.EMPTY_ARRAY;
    int linkCount;
    /** Source and tag of links from other hosts. */
    long[] inlinks = LongArrays.EMPTY_ARRAY;
    int inlinkCount;
    /** Links from its own host, by kind; null for none. */
    int[] indegree;

    long target(int link) {
        return links[STRIDE * link];
    }

    long tag(int link) {
        return links[STRIDE * link + 1];
    }

    long timeMs(int link) {
        return links[STRIDE * link + 2];
    }

    void set(int link, long target, long tag, long timeMs) {
        links[STRIDE * link] = target;
        links[STRIDE * link + 1] = tag;
        links[STRIDE * link + 2] = timeMs;
    }

    /** The link's place, or the complement of where it would go. */
    int find(long target) {
        int low = 0;
        for (int high = linkCount; low < high; ) {
            int middle = (low + high) >>> 1;
            if (target(middle) < target) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < linkCount && target(low) == target ? low : ~low;
    }

    boolean linksTo(long target) {
        int link = find(target);
        return link >= 0 && (tag(link) & Link.LIVE) != 0;
    }

    void reserve(int count) {
        links = LongArrays.grow(links, STRIDE * count, STRIDE * linkCount);
    }

    void makeRoomAt(int link) {
        reserve(linkCount + 1);
        int at = STRIDE * link;
        System.arraycopy(links, at, links, at + STRIDE, STRIDE * linkCount++ - at);
    }

    /** -1 if the row does not hold it. */
    int findInlink(long source) {
        int inlink = inlinkCount - 1;
        while (inlink >= 0 && inlinks[2 * inlink] != source) {
            inlink--;
        }
        return inlink;
    }

    void addInlink(long source, long tag) {
        inlinks = LongArrays.grow(inlinks, 2 * inlinkCount + 2);
        inlinks[2 * inlinkCount] = source;
        inlinks[2 * inlinkCount++ + 1] = tag;
    }

    void removeInlink(int inlink) {
        System.arraycopy(inlinks, 2 * --inlinkCount, inlinks, 2 * inlink, 2);
    }

    void addIndegree(int kind, int change) {
        if (indegree == null) {
            indegree = new int[Link.KINDS];
        }
        indegree[kind] += change;
    }

    @Override
    byte[] write(Bytes out) {
        out.putNumber(spelling << 2 | (hasSpilled ? 2 : 0) | (crawled ? 1 : 0));
        out.putNumber(crawledMs).putNumber(listedMs).putNumber(linkCount);
        long since = listedMs;
        for (int link = 0; link < linkCount; link++) {
            long step = timeMs(link) - since;
            out.putId(target(link)).putTag(tag(link)).putNumber(step << 1 ^ step >> 63);
            since += step;
        }
        out.putNumber(inlinkCount);
        for (int i = 0; i < 2 * inlinkCount; i++) {
            out.putId(inlinks[i]);
        }
        for (int kind = 0; indegree != null && kind < Link.KINDS; kind++) {
            if (indegree[kind] != 0) {
                out.putNumber((long) indegree[kind] << 4 | kind);
            }
        }
        return out.take();
    }

    @Override
    void read(byte[] stored) {
        var in = new Bytes(stored);
        int traits = (int) in.number();
        crawled = (traits & 1) != 0;
        hasSpilled = (traits & 2) != 0;
        spelling = traits >> 2;
        crawledMs = in.number();
        listedMs = in.number();
        linkCount = (int) in.number();
        links = new long[STRIDE * linkCount];
        long since = listedMs;
        for (int link = 0; link < linkCount; link++) {
            long target = in.id();
            long tag = in.tag();
            long step = in.number();
            since += step >>> 1 ^ -(step & 1);
            set(link, target, tag, since);
        }
        for (long left = in.number(); left > 0; left--) {
            addInlink(in.id(), in.id());
        }
        while (in.at < stored.length) {
            long entry = in.number();
            addIndegree(Link.kind(entry), (int) (entry >> 4));
        }
    }
}
