package dev.cdigen.bench;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Warm library calls on a snapshot. {@code docs/performance.md} says how to run it. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 6, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(1)
public class LibraryBenchmark {
    /** A snapshot to use in place of the made-up Jetson. */
    @Param("")
    public String snapshot = "";

    private Path file;
    private Host host;

    @Setup
    public void scan() throws IOException {
        FakeHost jetson = ListedJetson.lay(FakeHost.create(), 1);
        file = snapshot.isEmpty()
                ? Files.writeString(
                        jetson.root().resolve("host.json"),
                        Cdi.scan(jetson, DiscoverOptions.defaults()).text())
                : Path.of(snapshot);
        host = Host.snapshot(file);
    }

    @Benchmark
    public Spec generate() throws IOException {
        return Cdi.generate(host, GenerateOptions.defaults()).spec();
    }

    @Benchmark
    public String generateAndWriteJson() throws IOException {
        return generate().text(SpecFormat.JSON);
    }

    @Benchmark
    public Host openSnapshot() throws IOException {
        return Host.snapshot(file);
    }
}
