package kith.peer;

import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;

/**
 * Lets a processor write and forward just before each commit, inside the transaction.
 *
 * <p>The public API has no such call, and work held back for a punctuator would be lost in a crash.
 * So this poses as a caching store, which Streams flushes at that moment.
 */
final class CommitHook implements StateStore, CachedStateStore<Void, Void> {
    private final String name;
    private Runnable flush = () -> {};
    private boolean open;

    private CommitHook(String name) {
        this.name = name;
    }

    /** For a processor's init(). `name` is the one given to builder(). */
    static void attach(ProcessorContext<?, ?> context, String name, Runnable action) {
        var internal = (InternalProcessorContext<?, ?>) context;
        var node = internal.currentNode();
        CommitHook hook = context.getStateStore(name + "-hook");
        hook.flush = () -> {
            var nodeBefore = internal.currentNode();
            var recordBefore = internal.recordContext();
            internal.setCurrentNode(node);
            internal.setRecordContext(new ProcessorRecordContext(context.currentSystemTimeMs(), -1,
                    -1, null, new RecordHeaders()));
            action.run();
            internal.setRecordContext(recordBefore);
            internal.setCurrentNode(nodeBefore);
        };
    }

    static StoreBuilder<CommitHook> builder(String name) {
        return new Builder(name + "-hook");
    }

    @Override
    public void flushCache() {
        flush.run();
    }

    @Override
    public void clearCache() {}

    @Override
    public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean oldValues) {
        return false;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        context.register(root, (key, value) -> {});
        open = true;
    }

    @Override
    public void close() {
        flush = () -> {};
        open = false;
    }

    @Override
    public boolean persistent() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    private record Builder(String name) implements StoreBuilder<CommitHook> {
        @Override
        public CommitHook build() {
            return new CommitHook(name);
        }

        @Override
        public Builder withCachingEnabled() {
            return this;
        }

        @Override
        public Builder withCachingDisabled() {
            return this;
        }

        @Override
        public Builder withLoggingEnabled(Map<String, String> config) {
            return this;
        }

        @Override
        public Builder withLoggingDisabled() {
            return this;
        }

        @Override
        public Map<String, String> logConfig() {
            return Map.of();
        }

        @Override
        public boolean loggingEnabled() {
            return false;
        }
    }
}
