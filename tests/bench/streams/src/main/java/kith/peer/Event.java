package kith.peer;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import kith.Events.CrawlEvent;
import kith.Events.Outlinks;

/** A CrawlEvent whose texts stay in the record, which saves making a String of each link. */
final class Event {
    /** Where a text lies in `wire`. */
    static final class Text {
        int start;
        int end;

        boolean isSet() {
            return end > start;
        }
    }

    byte[] wire;
    /** The field `url` or `source`. */
    final Text page = new Text();
    final Text target = new Text();
    final Text redirect = new Text();
    final Text base = new Text();
    /** Each link's start and end. */
    final IntArrayList links = new IntArrayList();
    boolean hasOutlinks;
    boolean deleted;
    boolean notFound;
    long timeMs;
    private final Text link = new Text();

    void decode(byte[] record, long recordTimeMs) throws IOException {
        wire = record;
        page.end = target.end = redirect.end = base.end = 0;
        hasOutlinks = deleted = notFound = false;
        links.clear();
        timeMs = recordTimeMs;
        CodedInputStream in = CodedInputStream.newInstance(record);
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case CrawlEvent.URL_FIELD_NUMBER, CrawlEvent.SOURCE_FIELD_NUMBER ->
                        locate(in, page);
                case CrawlEvent.TARGET_FIELD_NUMBER -> locate(in, target);
                case CrawlEvent.REDIRECT_FIELD_NUMBER -> locate(in, redirect);
                case CrawlEvent.OUTLINKS_FIELD_NUMBER -> decodeOutlinks(in);
                case CrawlEvent.DELETED_FIELD_NUMBER -> deleted = in.readBool();
                case CrawlEvent.NOT_FOUND_FIELD_NUMBER -> notFound = in.readBool();
                case CrawlEvent.TIME_MS_FIELD_NUMBER -> timeMs = in.readInt64();
                default -> in.skipField(tag);
            }
        }
    }

    private void decodeOutlinks(CodedInputStream in) throws IOException {
        hasOutlinks = true;
        int outer = in.pushLimit(in.readRawVarint32());
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case Outlinks.LINKS_FIELD_NUMBER -> {
                    locate(in, link);
                    links.add(link.start);
                    links.add(link.end);
                }
                case Outlinks.BASE_URL_FIELD_NUMBER -> locate(in, base);
                default -> in.skipField(tag);
            }
        }
        in.popLimit(outer);
    }

    private static void locate(CodedInputStream in, Text text) throws IOException {
        int size = in.readRawVarint32();
        text.start = in.getTotalBytesRead();
        text.end = text.start + size;
        in.skipRawBytes(size);
    }
}
