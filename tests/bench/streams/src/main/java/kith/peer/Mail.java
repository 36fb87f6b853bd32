package kith.peer;

import java.util.Arrays;
import java.util.function.BiConsumer;

/** Letters to the owners of hosts. They travel in bundles, as Kafka's cost is per record. */
final class Mail {
    /** From the router: host id, host name, page id, spelling and time, then what is said here. */
    static final int FETCHED = 0;
    /** The number of links, then each one's target and tag, in the order of the targets. */
    static final int LISTED = 1;
    static final int GONE = 2;
    static final int NOT_FOUND = 3;
    /** Target and tag, with Link.LIVE unless the link is removed. */
    static final int LINK = 4;
    /** To an external link's target: its host id and id, the source's id, and a tag as for LINK. */
    static final int INLINK = 5;
    /** Back to the source's host: a tag, and the change in its both-crawled external links. */
    static final int CREDIT = 6;
    /** To the owner of Host.TOTAL: a change to each counter. */
    static final int SUBTOTAL = 7;

    private static final int BUNDLE_BYTES = 64 << 10;

    private final Bytes[] bundles;
    private final BiConsumer<Integer, byte[]> send;

    Mail(int partitions, BiConsumer<Integer, byte[]> send) {
        this.send = send;
        bundles = new Bytes[partitions];
        Arrays.setAll(bundles, partition -> new Bytes());
    }

    /** Starts a letter, for the caller to finish. */
    Bytes to(long host, int subject) {
        int partition = (int) (host >>> 33) % bundles.length;
        if (bundles[partition].at >= BUNDLE_BYTES) {
            send.accept(partition, bundles[partition].take());
        }
        return bundles[partition].putNumber(subject);
    }

    void flush() {
        for (int partition = 0; partition < bundles.length; partition++) {
            if (bundles[partition].at > 0) {
                send.accept(partition, bundles[partition].take());
            }
        }
    }
}
