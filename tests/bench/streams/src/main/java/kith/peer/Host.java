package kith.peer;

import com.google.protobuf.InvalidProtocolBufferException;
import java.io.UncheckedIOException;
import kith.LocalityOuterClass.LinkCounts;
import kith.LocalityOuterClass.Locality;

/** The counters of one host, or the total. The stored row is also the published record. */
final class Host extends Rows.Row {
    static final long TOTAL = 1;

    /** Where each group of counters starts. Within it, a link's kind is the index. */
    static final int LINKS = 0;
    static final int BOTH_CRAWLED = Link.KINDS;
    static final int BIDIRECTIONAL = 2 * Link.KINDS;
    static final int PAGES = 3 * Link.KINDS;
    static final int COUNTERS = PAGES + 1;

    String name = "";
    final long[] counters = new long[COUNTERS];

    String key() {
        return id == TOTAL ? "total" : "host/" + name;
    }

    private long count(int group, int type, boolean staticOnly) {
        return counters[group + Link.STATIC + type] + (staticOnly ? 0 : counters[group + type]);
    }

    private LinkCounts counts(int group, boolean staticOnly) {
        return LinkCounts.newBuilder()
                .setExternal(count(group, Link.EXTERNAL, staticOnly))
                .setSelf(count(group, Link.SELF, staticOnly))
                .setIntraDirectory(count(group, Link.INTRA_DIRECTORY, staticOnly))
                .setUp(count(group, Link.UP, staticOnly))
                .setDown(count(group, Link.DOWN, staticOnly))
                .setAcross(count(group, Link.ACROSS, staticOnly))
                .build();
    }

    @Override
    byte[] write(Bytes scratch) {
        return Locality.newBuilder()
                .setHost(name)
                .setPages(counters[PAGES])
                .setLinks(counts(LINKS, false))
                .setBothCrawled(counts(BOTH_CRAWLED, false))
                .setBidirectional(counts(BIDIRECTIONAL, false))
                .setStaticLinks(counts(LINKS, true))
                .setStaticBothCrawled(counts(BOTH_CRAWLED, true))
                .setStaticBidirectional(counts(BIDIRECTIONAL, true))
                .build()
                .toByteArray();
    }

    private static long[] byType(LinkCounts counts) {
        return new long[] {counts.getExternal(), counts.getSelf(), counts.getIntraDirectory(),
            counts.getUp(), counts.getDown(), counts.getAcross()};
    }

    private void take(int group, LinkCounts all, LinkCounts statics) {
        long[] ofAll = byType(all);
        long[] ofStatic = byType(statics);
        for (int type = 0; type < ofAll.length; type++) {
            counters[group + type] = ofAll[type] - ofStatic[type];
            counters[group + Link.STATIC + type] = ofStatic[type];
        }
    }

    @Override
    void read(byte[] stored) {
        Locality row;
        try {
            row = Locality.parseFrom(stored);
        } catch (InvalidProtocolBufferException damaged) {
            throw new UncheckedIOException(damaged);
        }
        name = row.getHost();
        counters[PAGES] = row.getPages();
        take(LINKS, row.getLinks(), row.getStaticLinks());
        take(BOTH_CRAWLED, row.getBothCrawled(), row.getStaticBothCrawled());
        take(BIDIRECTIONAL, row.getBidirectional(), row.getStaticBidirectional());
    }
}
