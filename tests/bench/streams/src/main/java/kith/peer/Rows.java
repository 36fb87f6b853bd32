package kith.peer;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Decoded rows in front of the store. A row is written once per commit, however often it changed.
 * Rows that go unused for a generation are dropped, which costs less than an exact LRU order.
 */
final class Rows<T extends Rows.Row> {
    abstract static class Row {
        long id;
        boolean dirty;

        abstract void read(byte[] stored);

        abstract byte[] write(Bytes scratch);
    }

    private final KeyValueStore<byte[], byte[]> store;
    private final int prefix;
    private final int generationRows;
    private final Supplier<T> blank;
    private final Bytes scratch = new Bytes();
    private final List<T> changed = new ArrayList<>();
    private Long2ObjectOpenHashMap<T> young = new Long2ObjectOpenHashMap<>();
    private Long2ObjectOpenHashMap<T> old = new Long2ObjectOpenHashMap<>();

    Rows(KeyValueStore<byte[], byte[]> store, int prefix, int cachedRows, Supplier<T> blank) {
        this.store = store;
        this.prefix = prefix;
        this.generationRows = cachedRows / 2;
        this.blank = blank;
    }

    private byte[] key(long id) {
        return scratch.putNumber(prefix).putId(id).take();
    }

    /** The row, which is blank if it is new. It stays valid until flush(). */
    T get(long id) {
        T row = young.get(id);
        if (row == null) {
            row = old.remove(id);
            if (row == null) {
                row = load(id);
            }
            young.put(id, row);
        }
        return row;
    }

    private T load(long id) {
        T row = blank.get();
        row.id = id;
        byte[] stored = store.get(key(id));
        if (stored != null) {
            row.read(stored);
        }
        return row;
    }

    T change(T row) {
        if (!row.dirty) {
            row.dirty = true;
            changed.add(row);
        }
        return row;
    }

    void flush(BiConsumer<T, byte[]> written) {
        for (T row : changed) {
            byte[] value = row.write(scratch);
            store.put(key(row.id), value);
            row.dirty = false;
            written.accept(row, value);
        }
        changed.clear();
        if (young.size() >= generationRows) {
            var emptied = old;
            emptied.clear();
            old = young;
            young = emptied;
        }
    }
}
