package kith.peer;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.mola.galimatias.GalimatiasParseException;
import io.mola.galimatias.URL;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A page's identity, parsed into a buffer that is used again. Ordinary URLs are resolved on their
 * bytes, with no allocation. Only the others go to galimatias, a parser of the WHATWG standard.
 */
final class Url {
    private static final int BYTES_MAX = 8192;
    private static final Hasher64 HASH = Hashing.wyhashFinal4();
    private static final byte[] HTTP = ascii("http://");
    private static final byte[] HTTPS = ascii("https://");
    private static final byte[] WWW = ascii("www.");
    private static final byte[] PUNYCODE = ascii("xn--");
    private static final String LOWER = "abcdefghijklmnopqrstuvwxyz";
    private static final boolean[] IN_HOST = setOf(LOWER + "0123456789-._");
    private static final boolean[] IN_PATH =
            setOf(LOWER + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&()*+,;=:@/?%[]");

    /** The host, then the path and query. */
    private final byte[] text = new byte[2 * BYTES_MAX + 2];
    private int hostEnd;
    private int directoryEnd;
    private int queryStart;
    private int size;
    /** Bit 0 for https, and bit 1 for "www.". */
    int spelling;
    long hostId;
    long pageId;

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private static boolean[] setOf(String members) {
        var set = new boolean[256];
        members.chars().forEach(member -> set[member] = true);
        return set;
    }

    private static boolean startsWith(byte[] in, int at, int end, byte[] prefix) {
        return end - at >= prefix.length
                && Arrays.equals(in, at, at + prefix.length, prefix, 0, prefix.length);
    }

    /** False unless it is a valid http or https URL. `base` is null for an absolute one. */
    boolean parse(byte[] in, int at, int end, Url base) {
        if (!(parseOrdinary(in, at, end, base) || parseAny(in, at, end, base))) {
            return false;
        }
        hostId = HASH.hashBytesToLong(text, 0, hostEnd) & Link.HOST;
        pageId = HASH.hashBytesToLong(text, 0, size);
        return size <= BYTES_MAX;
    }

    private boolean parseOrdinary(byte[] in, int at, int end, Url base) {
        if (end - at > BYTES_MAX) {
            return false;
        }
        boolean secure = startsWith(in, at, end, HTTPS);
        if (secure || startsWith(in, at, end, HTTP)) {
            spelling = secure ? 1 : 0;
            int path = takeHost(in, at + (secure ? HTTPS : HTTP).length, end);
            return path >= 0 && takePath(in, path < end && in[path] == '/' ? path + 1 : path, end);
        }
        if (base == null || hasSchemeOrHost(in, at, end)) {
            return false;
        }
        int first = at < end ? in[at] : '#';
        spelling = base.spelling;
        hostEnd = base.hostEnd;
        directoryEnd = base.directoryEnd;
        queryStart = base.queryStart;
        size = first == '#' ? base.size
                : first == '?' ? queryStart : first == '/' ? hostEnd + 1 : directoryEnd;
        System.arraycopy(base.text, 0, text, 0, size);
        if (first == '#' || first == '?') {
            return takeQuery(in, at, end);
        }
        return takePath(in, first == '/' ? at + 1 : at, end);
    }

    private static boolean hasSchemeOrHost(byte[] in, int at, int end) {
        int i = at;
        while (i < end && in[i] != ':' && in[i] != '/' && in[i] != '?' && in[i] != '#') {
            i++;
        }
        return i < end && in[i] == ':' || end - at > 1 && in[at] == '/' && in[at + 1] == '/';
    }

    /** Takes a plain domain name and adds the root's slash. Returns where the name ends, or -1. */
    private int takeHost(byte[] in, int at, int end) {
        int stop = at;
        int lastLabel = at;
        for (; stop < end && IN_HOST[in[stop] & 0xFF]; stop++) {
            if (in[stop] == '.') {
                lastLabel = stop + 1;
            } else if (in[stop] == 'x' && startsWith(in, stop, end, PUNYCODE)) {
                return -1;
            }
        }
        boolean ended = stop == end || in[stop] == '/' || in[stop] == '?' || in[stop] == '#';
        if (!ended || lastLabel == stop || in[lastLabel] < 'a') {
            return -1;
        }
        setHost(in, at, stop);
        text[size++] = '/';
        return stop;
    }

    private void setHost(byte[] in, int at, int end) {
        boolean www = end - at > WWW.length && startsWith(in, at, end, WWW);
        int start = www ? at + WWW.length : at;
        spelling |= www ? 2 : 0;
        size = hostEnd = end - start;
        System.arraycopy(in, start, text, 0, size);
    }

    /** Goes on from a directory. */
    private boolean takePath(byte[] in, int start, int end) {
        directoryEnd = size;
        int at = start;
        for (; at < end && in[at] != '?' && in[at] != '#'; at++) {
            byte c = in[at];
            boolean hidesDot =
                    c == '%' && end - at > 2 && in[at + 1] == '2' && (in[at + 2] | 32) == 'e';
            if (!IN_PATH[c & 0xFF] || hidesDot) {
                return false;
            }
            if (c != '/') {
                text[size++] = c;
            } else if (!dropDots()) {
                text[size++] = '/';
                directoryEnd = size;
            }
        }
        dropDots();
        queryStart = size;
        return takeQuery(in, at, end);
    }

    /** Follows the last segment if that is "." or "..". */
    private boolean dropDots() {
        int dots = size - directoryEnd;
        if (dots == 0 || dots > 2 || text[directoryEnd] != '.' || text[size - 1] != '.') {
            return false;
        }
        if (dots == 2 && directoryEnd > hostEnd + 1) {
            do {
                directoryEnd--;
            } while (text[directoryEnd - 1] != '/');
        }
        size = directoryEnd;
        return true;
    }

    private boolean takeQuery(byte[] in, int start, int end) {
        for (int at = start; at < end && in[at] != '#'; at++) {
            if (!IN_PATH[in[at] & 0xFF]) {
                return false;
            }
            text[size++] = in[at];
        }
        return true;
    }

    private boolean parseAny(byte[] in, int at, int end, Url base) {
        URL url;
        try {
            String written = new String(in, at, end - at, StandardCharsets.UTF_8);
            url = URL.parse(base == null ? null : URL.parse(base.toString()), written);
        } catch (GalimatiasParseException | IllegalArgumentException invalid) {
            return false;
        }
        boolean secure = url.scheme().equals("https");
        if (!secure && !url.scheme().equals("http")) {
            return false;
        }
        String name = url.host().toString();
        byte[] host = ascii((name.endsWith(".") ? name.substring(0, name.length() - 1) : name)
                + (url.port() == url.defaultPort() ? "" : ":" + url.port()));
        byte[] path = ascii(url.path() + (url.query() == null ? "" : "?" + url.query()));
        if (host.length + path.length > BYTES_MAX) {
            return false;
        }
        spelling = secure ? 1 : 0;
        setHost(host, 0, host.length);
        System.arraycopy(path, 0, text, hostEnd, path.length);
        directoryEnd = hostEnd + url.path().lastIndexOf('/') + 1;
        queryStart = hostEnd + url.path().length();
        size = hostEnd + path.length;
        return true;
    }

    /** The tag of a link from this page. */
    long linkTo(Url target) {
        boolean isStatic = queryStart == size && target.queryStart == target.size;
        return target.hostId | typeOfLinkTo(target) | (isStatic ? Link.STATIC : 0);
    }

    private int typeOfLinkTo(Url target) {
        if (target.hostId != hostId) {
            return Link.EXTERNAL;
        }
        if (target.pageId == pageId) {
            return Link.SELF;
        }
        int shared = Arrays.mismatch(text, hostEnd, directoryEnd, target.text, hostEnd,
                target.directoryEnd);
        if (shared < 0) {
            return Link.INTRA_DIRECTORY;
        }
        return hostEnd + shared == target.directoryEnd ? Link.UP
                : hostEnd + shared == directoryEnd ? Link.DOWN : Link.ACROSS;
    }

    void writeHost(Bytes out) {
        out.putNumber(hostEnd).put(text, 0, hostEnd);
    }

    @Override
    public String toString() {
        return ((spelling & 1) == 0 ? "http://" : "https://") + ((spelling & 2) == 0 ? "" : "www.")
                + new String(text, 0, size, StandardCharsets.US_ASCII);
    }
}
