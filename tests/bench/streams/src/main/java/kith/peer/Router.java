package kith.peer;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Parses and classifies each event's links, and sends them as hashes to the page's host. */
final class Router implements Processor<byte[], byte[], Integer, byte[]> {
    private final int partitions;
    private final Event event = new Event();
    private final Url page = new Url();
    private final Url rebased = new Url();
    private final Url target = new Url();
    private long[] targets = {};
    private long[] tags = {};
    private Mail mail;

    Router(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public void init(ProcessorContext<Integer, byte[]> context) {
        mail = new Mail(partitions, (partition, bundle) ->
                context.forward(new Record<>(partition, bundle, context.currentSystemTimeMs())));
        CommitHook.attach(context, "router", mail::flush);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        try {
            event.decode(record.value(), record.timestamp());
        } catch (IOException garbage) {
            throw new UncheckedIOException(garbage);
        }
        if (!parse(page, event.page, null)) {
            return;
        }
        if (event.target.isSet()) {
            if (parse(target, event.target, page)) {
                long tag = page.linkTo(target) | (event.deleted ? 0 : Link.LIVE);
                begin(Mail.LINK).putId(target.pageId).putTag(tag);
            }
        } else if (event.redirect.isSet()) {
            if (!parse(target, event.redirect, page) || target.pageId != page.pageId) {
                begin(Mail.GONE);
            }
        } else if (event.deleted || event.notFound) {
            begin(event.deleted ? Mail.GONE : Mail.NOT_FOUND);
        } else if (event.hasOutlinks) {
            sendList();
        } else {
            begin(Mail.FETCHED);
        }
    }

    private boolean parse(Url url, Event.Text text, Url base) {
        return url.parse(event.wire, text.start, text.end, base);
    }

    private Bytes begin(int subject) {
        Bytes letter = mail.to(page.hostId, subject).putId(page.hostId);
        page.writeHost(letter);
        return letter.putId(page.pageId).putNumber(page.spelling).putNumber(event.timeMs);
    }

    private void sendList() {
        Url base = event.base.isSet() && parse(rebased, event.base, page) ? rebased : page;
        targets = LongArrays.grow(targets, event.links.size() / 2, 0);
        tags = LongArrays.grow(tags, event.links.size() / 2, 0);
        int count = 0;
        for (int i = 0; i < event.links.size(); i += 2) {
            if (target.parse(event.wire, event.links.getInt(i), event.links.getInt(i + 1), base)) {
                targets[count] = target.pageId;
                tags[count++] = page.linkTo(target);
            }
        }
        LongArrays.quickSort(targets, tags, 0, count);
        int distinct = 0;
        for (int i = 0; i < count; i++) {
            if (distinct == 0 || targets[i] != targets[distinct - 1]) {
                targets[distinct] = targets[i];
                tags[distinct++] = tags[i];
            }
        }
        Bytes letter = begin(Mail.LISTED).putNumber(distinct);
        for (int i = 0; i < distinct; i++) {
            letter.putId(targets[i]).putTag(tags[i]);
        }
    }
}
