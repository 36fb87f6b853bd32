package kith.peer;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/** Keeps the pages and counters of one partition's hosts. The newest event wins. */
final class Forest implements Processor<byte[], byte[], Object, byte[]> {
    /** Over all partitions. */
    private static final int CACHED_PAGES = Integer.getInteger("cached.pages", 1 << 20);
    private static final int CACHED_HOSTS = 1 << 17;

    private final int partitions;
    private final Bytes scratch = new Bytes();
    private ProcessorContext<Object, byte[]> context;
    private KeyValueStore<byte[], byte[]> store;
    private Rows<Page> pages;
    private Rows<Host> hosts;
    private Mail mail;
    /** What this commit owes to other partitions. */
    private Long2LongOpenHashMap creditByTag;
    private long[] subtotal;
    /** The one that the present letter is about. */
    private Host host;

    Forest(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public void init(ProcessorContext<Object, byte[]> taskContext) {
        context = taskContext;
        store = context.getStateStore(Main.ROWS);
        pages = new Rows<>(store, 'p', CACHED_PAGES / partitions, Page::new);
        hosts = new Rows<>(store, 'h', CACHED_HOSTS / partitions, Host::new);
        mail = new Mail(partitions, (partition, bundle) -> send(Main.LETTERS, partition, bundle));
        creditByTag = new Long2LongOpenHashMap();
        subtotal = new long[Host.COUNTERS];
        CommitHook.attach(context, "forest", this::flush);
    }

    private void send(String sink, Object key, byte[] value) {
        context.forward(new Record<>(key, value, context.currentSystemTimeMs()), sink);
    }

    private void flush() {
        pages.flush((page, row) -> {});
        hosts.flush((changed, row) -> send(Main.LOCALITY, changed.key(), row));
        creditByTag.long2LongEntrySet().fastForEach(credit -> {
            long tag = credit.getLongKey();
            mail.to(tag, Mail.CREDIT).putId(tag).putNumber(credit.getLongValue());
        });
        creditByTag.clear();
        if (Arrays.stream(subtotal).anyMatch(change -> change != 0)) {
            Arrays.stream(subtotal).forEach(mail.to(Host.TOTAL, Mail.SUBTOTAL)::putNumber);
            Arrays.fill(subtotal, 0);
        }
        mail.flush();
    }

    @Override
    public void process(Record<byte[], byte[]> bundle) {
        var in = new Bytes(bundle.value());
        while (in.at < in.data.length) {
            int subject = (int) in.number();
            switch (subject) {
                case Mail.INLINK -> takeInlink(in.id(), pages.get(in.id()), in.id(), in.id());
                case Mail.CREDIT -> {
                    long tag = in.id();
                    host = hosts.get(tag & Link.HOST);
                    count(Host.BOTH_CRAWLED + Link.kind(tag), in.number());
                }
                case Mail.SUBTOTAL -> {
                    long[] total = hosts.change(hosts.get(Host.TOTAL)).counters;
                    Arrays.setAll(total, counter -> total[counter] + in.number());
                }
                default -> takeEvent(subject, in);
            }
        }
    }

    private void count(int counter, long change) {
        hosts.change(host).counters[counter] += change;
        subtotal[counter] += change;
    }

    private void takeEvent(int subject, Bytes in) {
        host = hosts.get(in.id());
        int nameSize = (int) in.number();
        if (host.name.isEmpty()) {
            host.name = new String(in.data, in.at, nameSize, StandardCharsets.US_ASCII);
        }
        in.at += nameSize;
        Page page = pages.change(pages.get(in.id()));
        int spelling = (int) in.number();
        long timeMs = in.number();
        if (subject == Mail.NOT_FOUND && page.crawled && page.spelling != spelling) {
            return;
        }
        if (subject == Mail.LINK) {
            long target = in.id();
            long tag = in.tag();
            setLink(page, target, tag, timeMs);
            if ((tag & Link.LIVE) == 0) {
                return;
            }
        } else if (subject != Mail.FETCHED) {
            replaceLinks(page, subject == Mail.LISTED ? (int) in.number() : 0, in, timeMs);
        }
        if (timeMs >= page.crawledMs) {
            page.crawledMs = timeMs;
            page.spelling = spelling;
            setCrawled(page, subject != Mail.GONE && subject != Mail.NOT_FOUND);
        }
    }

    private void setLink(Page page, long target, long tag, long timeMs) {
        int link = page.find(target);
        if (timeMs < (link < 0 ? page.listedMs : page.timeMs(link))) {
            return;
        }
        boolean wasLive = link >= 0 && (page.tag(link) & Link.LIVE) != 0;
        if (link < 0) {
            link = ~link;
            page.makeRoomAt(link);
        }
        page.set(link, target, tag, timeMs);
        if (wasLive != ((tag & Link.LIVE) != 0)) {
            countLink(page, target, tag, wasLive ? -1 : 1);
        }
    }

    private void replaceLinks(Page page, int listed, Bytes in, long timeMs) {
        page.reserve(listed);
        for (int i = 0; i < listed; i++) {
            setLink(page, in.id(), in.tag() | Link.LIVE | Link.LISTED, timeMs);
        }
        int kept = 0;
        for (int link = 0; link < page.linkCount; link++) {
            long tag = page.tag(link);
            if ((tag & Link.LISTED) != 0 || page.timeMs(link) > timeMs) {
                page.set(kept++, page.target(link), tag & ~Link.LISTED, page.timeMs(link));
            } else if ((tag & Link.LIVE) != 0) {
                countLink(page, page.target(link), tag, -1);
            }
        }
        page.linkCount = kept;
        page.listedMs = Math.max(page.listedMs, timeMs);
    }

    private void countLink(Page source, long targetId, long tag, int change) {
        int kind = Link.kind(tag);
        count(Host.LINKS + kind, change);
        if (Link.isExternal(tag)) {
            mail.to(tag, Mail.INLINK).putId(tag & Link.HOST).putId(targetId).putId(source.id)
                    .putId(host.id | kind | (change > 0 ? Link.LIVE : 0));
            if (source.findInlink(targetId) >= 0
                    || source.hasSpilled && store.get(spillKey(source, targetId)) != null) {
                count(Host.BIDIRECTIONAL + kind, change);
            }
            return;
        }
        Page target = pages.change(pages.get(targetId));
        target.addIndegree(kind, change);
        if (target.crawled) {
            count(Host.BOTH_CRAWLED + kind, change);
        }
        if (target != source && target.linksTo(source.id)) {
            count(Host.BIDIRECTIONAL + kind, change);
            count(Host.BIDIRECTIONAL + Link.reversed(kind), change);
        }
    }

    private Bytes spillPrefix(Page page) {
        return scratch.putNumber('i').putId(page.id);
    }

    private byte[] spillKey(Page page, long source) {
        return spillPrefix(page).putId(source).take();
    }

    private void takeInlink(long hostId, Page page, long source, long news) {
        long tag = news & ~Link.LIVE;
        int change = tag == news ? -1 : 1;
        if (change < 0) {
            int inlink = page.findInlink(source);
            if (inlink < 0) {
                store.put(spillKey(page, source), null);
            } else {
                pages.change(page).removeInlink(inlink);
            }
        } else if (page.inlinkCount < Page.INLINKS_IN_ROW) {
            pages.change(page).addInlink(source, tag);
        } else {
            store.put(spillKey(page, source), scratch.putId(tag).take());
            if (!page.hasSpilled) {
                pages.change(page).hasSpilled = true;
            }
        }
        if (page.crawled) {
            creditByTag.addTo(tag, change);
        }
        if (page.linksTo(source)) {
            host = hosts.get(hostId);
            count(Host.BIDIRECTIONAL + Link.kind(tag), change);
        }
    }

    private void setCrawled(Page page, boolean crawled) {
        if (page.crawled == crawled) {
            return;
        }
        page.crawled = crawled;
        long change = crawled ? 1 : -1;
        count(Host.PAGES, change);
        for (int kind = 0; page.indegree != null && kind < Link.KINDS; kind++) {
            count(Host.BOTH_CRAWLED + kind, change * page.indegree[kind]);
        }
        for (int inlink = 0; inlink < page.inlinkCount; inlink++) {
            creditByTag.addTo(page.inlinks[2 * inlink + 1], change);
        }
        if (page.hasSpilled) {
            byte[] prefix = spillPrefix(page).take();
            try (var spilled = store.prefixScan(prefix, new ByteArraySerializer())) {
                spilled.forEachRemaining(
                        inlink -> creditByTag.addTo(new Bytes(inlink.value).id(), change));
            }
        }
    }
}
