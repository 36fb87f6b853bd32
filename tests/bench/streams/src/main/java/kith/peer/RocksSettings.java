package kith.peer;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/** One budget for all stores, and Bloom filters, as many pages are looked up before they exist. */
public final class RocksSettings implements RocksDBConfigSetter {
    static {
        RocksDB.loadLibrary();
    }

    private static final long MIB = 1 << 20;
    private static final Cache BLOCKS = new LRUCache(256 * MIB, -1, false, 0.2);
    private static final WriteBufferManager MEMTABLES = new WriteBufferManager(128 * MIB, BLOCKS);
    private static final Filter BLOOM = new BloomFilter(10);

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        var table = (BlockBasedTableConfig) options.tableFormatConfig();
        table.setBlockCache(BLOCKS)
                .setFilterPolicy(BLOOM)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true)
                .setPinL0FilterAndIndexBlocksInCache(true);
        options.setTableFormatConfig(table)
                .setWriteBufferManager(MEMTABLES)
                .setWriteBufferSize(8 * MIB)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setCompressionType(CompressionType.NO_COMPRESSION); // rows are mostly hashes
    }

    @Override
    public void close(String store, Options options) {
        // All that was made above is shared, and lives as long as the JVM.
    }
}
