package dev.cdigen.hook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A container's files on an imitation host, where the hook runs as a runtime would run it. Every run fails the test if
 * the hook does not exit as expected, or if any file or mount of that host changed outside the container's root.
 */
final class Bundle {
    static final String DRIVER = "/usr/lib/cdi-nvidia";
    static final String CACHE = "/etc/ld.so.cache";

    /** Arguments: the host, lines to run before and after, and the command. The lines start in the container's root. */
    private static final String SCRIPT = """
            host=$1 before=$2 after=$3; shift 3
            root=$host/bundle/rootfs
            outside() {
              find "$host" \\( -path "$root" -o -path "$host/proc" -o -path "$host/usr" \\) -prune -o -printf '%p %y %s %C@\\n'
              grep -vF " $root/" /proc/self/mountinfo
            }
            mount --bind -o ro /usr "$host/usr"
            mount -t proc proc "$host/proc"
            mount -t tmpfs tmpfs "$host/dev"
            mount -t tmpfs tmpfs "$root/dev"
            exec <"$host/state.json"
            cd "$root"
            eval "$before"
            driver=$root/usr/lib/cdi-nvidia
            [ ! -d "$driver" ] || mount --rbind "$driver" "$driver"
            untouched=$(outside)
            chroot "$host" "$@" && status=0 || status=$?
            [ "$untouched" = "$(outside)" ] || { echo "changed outside the root:"; diff <(echo "$untouched") <(outside) || exit 9; }
            cd "$root"
            eval "$after"
            exit $status
            """;

    private final FakeHost host;
    private final FakeHost image;
    private List<String> program = List.of("/hook");
    private String before = "";
    private String after = "";

    /** The image starts with the driver's directory, in which {@code libcuda.so.1} is an empty file. */
    Bundle(Path scratch) throws IOException {
        host = FakeHost.in(Files.createTempDirectory(scratch, "host"))
                .directory("/usr")
                .directory("/proc")
                .directory("/dev")
                .link("/lib", "usr/lib")
                .link("/lib64", "usr/lib64")
                .file(CACHE, "")
                .file("/hook", shipped("x86_64"), "rwxr-xr-x")
                .file("/state.json", "{\"ociVersion\": \"1.0.2\", \"bundle\": \"/bundle\"}")
                .file("/bundle/config.json", "{\"root\": {\"path\": \"rootfs\"}}")
                .directory("/bundle/rootfs/dev");
        image = FakeHost.in(host.root().resolve("bundle/rootfs")).file(DRIVER + "/libcuda.so.1", "");
    }

    static byte[] shipped(String processor) throws IOException {
        String name = "/dev/cdigen/internal/generate/cdigen-hook-" + processor;
        try (InputStream in = requireNonNull(Bundle.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        }
    }

    FakeHost host() {
        return host;
    }

    FakeHost image() {
        return image;
    }

    Path path(String inImage) {
        return image.root().resolve("." + inImage);
    }

    /** Names what starts the hook, such as {@code strace /hook}. */
    Bundle program(String... words) {
        program = List.of(words);
        return this;
    }

    /** Sets shell lines, such as mounts, that run before the hook. They may use {@code $host} and {@code $root}. */
    Bundle before(String lines) {
        before = lines;
        return this;
    }

    /** Sets shell lines that run after the hook, while its mounts last. */
    Bundle after(String lines) {
        after = lines;
        return this;
    }

    /** Runs the hook. Its reasons are the result's {@code err}, and what {@link #after} printed is its {@code out}. */
    Exec run(String... options) throws IOException {
        Exec run = start(options);
        run.requireSuccess();
        return run;
    }

    /** Runs the hook with {@code --required}, and fails the test unless it stops the start. Returns its reasons. */
    String runRefused(String... options) throws IOException {
        Exec run =
                start(Stream.concat(Stream.of("--required"), Stream.of(options)).toArray(String[]::new));
        assertEquals(1, run.exitCode(), run.out() + run.err());
        assertTrue(run.err().endsWith("it would have no GPU driver; run `cdi doctor`\n"), run.err());
        return run.err();
    }

    private Exec start(String... options) throws IOException {
        List<Object> line = new ArrayList<>(List.of("unshare", "--mount", "--pid", "--fork", "--mount-proc"));
        Collections.addAll(line, "bash", "-euo", "pipefail", "-c", SCRIPT, "runtime", host.root(), before, after);
        line.addAll(program);
        Collections.addAll(line, "--libraries", DRIVER);
        line.addAll(List.of(options));
        return Exec.run(line.toArray());
    }

    /** Runs the hook, and fails the test if it leaves a reason. */
    String runCleanly(String... options) throws IOException {
        Exec run = run(options);
        assertEquals("", run.err());
        return run.out();
    }

    /** Returns the entries of a cache in the image, as {@code ldconfig -p} prints them. */
    List<String> cached(String cache) throws IOException {
        return Exec.run("/sbin/ldconfig", "-p", "-C", path(cache))
                .requireSuccess()
                .lines()
                .filter(line -> line.startsWith("\t"))
                .map(String::strip)
                .toList();
    }

    /** Returns how {@link #cached} shows a library. */
    static String entry(String directory, String name) {
        return name + " (libc6,x86-64) => " + directory + "/" + name;
    }

    String text(String inImage) throws IOException {
        return new String(Files.readAllBytes(path(inImage)), UTF_8);
    }
}
