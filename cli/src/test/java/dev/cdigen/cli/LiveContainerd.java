package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.PrivateRoot;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A real containerd, in its own mount, network and PID namespaces. Its root is an overlay in memory that holds an
 * imitation host's files, so no file that it writes reaches this machine. A pod leaves an empty cgroup. Needs root.
 */
final class LiveContainerd implements AutoCloseable {
    /** Arguments: the work directory, the host's files, the release's programs. */
    private static final String SCRIPT = """
            work=$1
            ip link set lo up
            """ + PrivateRoot.BUILD + """
            mkdir root/run/work root/run/bin
            mount --bind "$1" root/run/work
            mount --bind "$3" root/run/bin
            rm -rf root/etc/containerd root/etc/cdi
            tar -C "$2" --exclude=./proc --exclude=./sys -c . | tar -C root -x --keep-directory-symlink
            """ + PrivateRoot.ENTER + """
            while IFS= read -r node; do rm "$node"; mknod -m 666 "$node" c 1 5; done </run/work/nodes
            PATH=/run/bin:$PATH exec containerd --config /etc/containerd/config.toml \\
              --log-level info --root /run/root --state /run/state --address /run/work/socket
            """;

    private static final Duration START_LIMIT = Duration.ofSeconds(30);

    private final Installed release;
    private final Path work;
    private final Process process;

    /** One unpacked release. */
    record Installed(Path programs, String number) {
        static List<Installed> all() throws IOException {
            List<Installed> all = new ArrayList<>();
            try (Stream<Path> suites = Files.list(Project.TOOLS.resolve("containerd"))) {
                for (Path suite : suites.sorted().toList()) {
                    Path programs = suite.resolve("usr/bin");
                    String banner = Exec.run(programs.resolve("containerd"), "--version")
                            .requireSuccess();
                    all.add(new Installed(programs, banner.split(" ", -1)[2]));
                }
            }
            for (String line : List.of("1.6.", "1.7.", "2.")) {
                assertTrue(
                        all.stream().anyMatch(release -> release.is(line)), "containerd " + line + "x is not unpacked");
            }
            return all;
        }

        boolean is(String prefix) {
            return number.startsWith(prefix);
        }

        @Override
        public String toString() {
            return number;
        }
    }

    /** Starts the daemon, and waits until it serves or has exited. Each device node reads like {@code /dev/zero}. */
    LiveContainerd(Installed release, ContainerdHost host, Path scratch) throws IOException {
        this.release = release;
        this.work = Files.createTempDirectory(scratch, "d");
        Files.createDirectory(work.resolve("view"));
        Files.write(
                work.resolve("nodes"),
                host.files().specialFiles().keySet().stream()
                        .map(Object::toString)
                        .toList());
        List<String> line = new ArrayList<>(List.of("unshare", "--mount", "--net", "--pid", "--fork", "--kill-child"));
        Collections.addAll(line, "bash", "-euo", "pipefail", "-c", SCRIPT, "set-up");
        Stream.of(work, host.files().root(), release.programs()).forEach(path -> line.add(path.toString()));
        this.process = new ProcessBuilder(line)
                .redirectErrorStream(true)
                .redirectOutput(work.resolve("log").toFile())
                .start();
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (process.isAlive() && !log().contains("containerd successfully booted") && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
    }

    String log() throws IOException {
        return Files.readString(work.resolve("log"));
    }

    /** Returns the directory that the daemon sees as {@code /run/work}. */
    Path work() {
        return work;
    }

    /** Returns the settings that CRI reports; nothing if the daemon exited or runs without CRI. */
    Optional<Node> criConfig() throws IOException, SyntaxException {
        if (!process.isAlive()) {
            assertTrue(log().lines().anyMatch(line -> line.startsWith("containerd: ")), log());
            return Optional.empty();
        }
        Answer status = ask("Status", new Protobuf().number(1, 1));
        // An unimplemented call (status 12) can be reset before curl has read the answer.
        for (int tries = 1; tries < 10 && !status.headers().contains("grpc-status"); tries++) {
            status = ask("Status", new Protobuf().number(1, 1));
        }
        if (status.headers().contains("grpc-status: 12")) {
            return Optional.empty();
        }
        for (byte[] info : Protobuf.fields(status.require(), 2)) {
            if (Protobuf.text(info, 1).equals("config")) {
                return Optional.of(Json.parse(Protobuf.text(info, 2)));
            }
        }
        throw new AssertionError("CRI reports no config");
    }

    /** Calls a method of CRI's runtime service, which must succeed. */
    byte[] call(String method, Protobuf request) throws IOException {
        return ask(method, request).require();
    }

    void importImage(Path archive) throws IOException {
        List<Object> line =
                new ArrayList<>(List.of(release.programs().resolve("ctr"), "--address", work.resolve("socket")));
        Collections.addAll(line, "--namespace", "k8s.io", "images", "import", archive);
        Exec.run(line.toArray()).requireSuccess();
    }

    @Override
    public void close() {
        // The first process of a PID namespace takes all the others with it.
        process.children().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    private Answer ask(String method, Protobuf request) throws IOException {
        byte[] message = request.bytes();
        Path sent = Files.write(
                work.resolve("request"),
                ByteBuffer.allocate(5 + message.length)
                        .put((byte) 0)
                        .putInt(message.length)
                        .put(message)
                        .array());
        Path received = Files.write(work.resolve("response"), new byte[0]);
        List<Object> line = new ArrayList<>(List.of("curl", "-sS", "--http2-prior-knowledge", "--noproxy", "*"));
        Collections.addAll(line, "--unix-socket", work.resolve("socket"), "-H", "content-type: application/grpc");
        Collections.addAll(line, "--data-binary", "@" + sent, "-D", "-", "-o", received);
        line.add("http://localhost/runtime.v1.RuntimeService/" + method);
        Exec curl = Exec.run(line.toArray());
        return new Answer(curl.out() + curl.err(), Files.readAllBytes(received));
    }

    private record Answer(String headers, ByteBuffer frame) {
        Answer(String headers, byte[] frame) {
            this(headers, ByteBuffer.wrap(frame));
        }

        byte[] require() {
            assertTrue(headers.contains("grpc-status: 0"), headers);
            byte[] message = new byte[frame.getInt(1)];
            frame.get(5, message);
            return message;
        }
    }
}
