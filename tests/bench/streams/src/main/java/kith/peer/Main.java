package kith.peer;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.Stores;

/**
 * Table 1's counters on Kafka Streams.
 *
 * <pre>
 * INPUT ── Router ──▶ NAME.letters ── Forest ──▶ NAME.locality
 *                          ▲            │
 *                          └────────────┘ external links, their credits, and subtotals
 * </pre>
 *
 * <p>The arguments are a properties file, and further properties as NAME=VALUE. Each line "INPUT
 * NAME PARTITIONS" on standard input replaces the running job, so that one job can warm the JVM for
 * the next. It prints "running NAME" once the job's tasks are.
 */
public final class Main {
    static final String LETTERS = "letters";
    static final String LOCALITY = "locality";
    static final String ROWS = "rows";

    private Main() {}

    // StreamPartitioner's one abstract method is deprecated, and must still be implemented.
    @SuppressWarnings("removal")
    private static Topology topology(String input, String name, int partitions) {
        var bytes = Serdes.ByteArray();
        var rows = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(ROWS), bytes, bytes);
        return new Topology()
                .addSource("crawl", bytes.deserializer(), bytes.deserializer(), input)
                .addProcessor("router", () -> new Router(partitions), "crawl")
                .addStateStore(CommitHook.builder("router"), "router")
                .addSource("mail", bytes.deserializer(), bytes.deserializer(), name + ".letters")
                .addProcessor("forest", () -> new Forest(partitions), "mail")
                .addStateStore(CommitHook.builder("forest"), "forest")
                .addStateStore(rows, "forest")
                .addSink("routed", name + ".letters", Serdes.Integer().serializer(),
                        bytes.serializer(), Main::partitionInKey, "router")
                .addSink(LETTERS, name + ".letters", Serdes.Integer().serializer(),
                        bytes.serializer(), Main::partitionInKey, "forest")
                .addSink(LOCALITY, name + ".locality", Serdes.String().serializer(),
                        bytes.serializer(), "forest");
    }

    private static Optional<Set<Integer>> partitionInKey(
            String topic, Integer key, byte[] value, int partitions) {
        return Optional.of(Set.of(key));
    }

    private static KafkaStreams start(Properties properties, String[] job) {
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, job[1]);
        var streams =
                new KafkaStreams(topology(job[0], job[1], Integer.parseInt(job[2])), properties);
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.RUNNING) {
                System.out.println("running " + job[1]);
            }
        });
        streams.setUncaughtExceptionHandler(failure -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
            return null;
        });
        streams.start();
        return streams;
    }

    public static void main(String[] arguments) throws Exception {
        var properties = new Properties();
        try (Reader file = new FileReader(arguments[0], StandardCharsets.UTF_8)) {
            properties.load(file);
        }
        for (int i = 1; i < arguments.length; i++) {
            String[] property = arguments[i].split("=", 2);
            properties.put(property[0], property[1]);
        }
        var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String job = orders.readLine(); job != null; ) {
            KafkaStreams streams = start(properties, job.split(" "));
            job = orders.readLine();
            streams.close();
        }
    }
}
