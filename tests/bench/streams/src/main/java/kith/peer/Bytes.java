package kith.peer;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A cursor that writes or reads ids of eight bytes, and numbers as protobuf's varints. */
final class Bytes {
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    byte[] data;
    int at;

    Bytes() {
        this(new byte[256]);
    }

    Bytes(byte[] data) {
        this.data = data;
    }

    private void reserve(int size) {
        if (data.length - at < size) {
            data = Arrays.copyOf(data, 2 * (at + size));
        }
    }

    Bytes putId(long id) {
        reserve(Long.BYTES);
        LONGS.set(data, at, id);
        at += Long.BYTES;
        return this;
    }

    Bytes putNumber(long number) {
        reserve(10);
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            data[at++] = (byte) (rest | 0x80);
        }
        data[at++] = (byte) rest;
        return this;
    }

    Bytes put(byte[] from, int start, int size) {
        reserve(size);
        System.arraycopy(from, start, data, at, size);
        at += size;
        return this;
    }

    /** Within a host, a link's traits are enough. */
    Bytes putTag(long tag) {
        putNumber(tag & ~Link.HOST);
        return Link.isExternal(tag) ? putId(tag & Link.HOST) : this;
    }

    /** What has been written. The cursor starts over. */
    byte[] take() {
        byte[] written = Arrays.copyOf(data, at);
        at = 0;
        return written;
    }

    long id() {
        at += Long.BYTES;
        return (long) LONGS.get(data, at - Long.BYTES);
    }

    long number() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = data[at++];
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }

    long tag() {
        long traits = number();
        return Link.isExternal(traits) ? traits | id() : traits;
    }
}
