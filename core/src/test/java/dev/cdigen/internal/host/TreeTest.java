package dev.cdigen.internal.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest {
    private final FakeHost host = FakeHost.create().file("/opt/real/libcuda.so.1", "");

    private Optional<String> find(Tree tree, String path) throws IOException {
        return tree.find(HostPath.of(path)).map(found -> found.path().toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/opt/real/libcuda.so.1", "../opt/real/libcuda.so.1", "../../../../opt/./real//libcuda.so.1"})
    void linkStaysInsideTheRoot(String target, @TempDir Path root) throws IOException {
        FakeHost onDisk = FakeHost.in(root)
                .file("/opt/real/libcuda.so.1", "")
                .link("/lib/libcuda.so", target)
                .link("/lib/escape", "/etc/passwd");

        assertEquals(Optional.of("/opt/real/libcuda.so.1"), find(new Tree(onDisk), "/lib/libcuda.so"));
        assertEquals(Optional.empty(), find(new Tree(onDisk), "/lib/escape"));
    }

    @Test
    void dotDotClimbsFromWhereALinkedDirectoryReallyIs() throws IOException {
        host.link("/lib", "opt/real")
                .link("/opt/real/up", "../other")
                .file("/opt/other", "")
                .file("/other", "");

        assertEquals(Optional.of("/opt/other"), find(new Tree(host), "/lib/up"));
    }

    @Test
    void fortyLinksAreFollowedAndFortyOneAreALoop() throws IOException {
        for (int i = 0; i <= Tree.MAX_LINKS; i++) {
            host.link("/l" + i, i == Tree.MAX_LINKS ? "/opt/real" : "l" + (i + 1));
        }

        assertEquals(Optional.of("/opt/real"), find(new Tree(host), "/l1"));
        assertEquals(new Lookup.Loop(), new Tree(host).lookUp(HostPath.of("/l0")));
    }

    @Test
    void nothingLiesBelowAFile() throws IOException {
        assertEquals(Optional.empty(), find(new Tree(host), "/opt/real/libcuda.so.1/x"));
    }

    @Test
    void globGoesThroughLinkedDirectoriesInOrder() throws IOException {
        host.link("/opt/alias", "real").file("/opt/real/libcuda.txt", "");

        assertEquals(
                "[/opt/alias/libcuda.so.1, /opt/real/libcuda.so.1]",
                new Tree(host).glob(HostPath.of("/opt/*/lib*.so.?")).toString());
    }

    @Test
    void globThatMultipliesThroughLinksIsRefused() {
        IntStream.range(0, 20).forEach(i -> host.link("/fan/" + i, "."));

        assertEquals(
                List.of("limit-exceeded /fan/*/*/*/*/*"),
                Outcome.refusal(() -> new Tree(host).glob(HostPath.of("/fan/*/*/*/*/*"))));
    }

    @Test
    void globsThatAreEachWithinTheLimitAreLimitedTogether() {
        IntStream.range(0, 10).forEach(i -> host.link("/fan/" + i, "."));
        Tree tree = new Tree(host);

        assertEquals(List.of("limit-exceeded /fan/*/*/*/*/none"), Outcome.refusal(() -> {
            for (int row = 0; row < 50; row++) {
                tree.glob(HostPath.of("/fan/*/*/*/*/none"));
            }
        }));
    }

    @Test
    void hugeTextIsRefusedByName() {
        assertEquals(
                List.of("limit-exceeded /list"),
                Outcome.refusal(() -> new Tree(host.file("/list", "\n".repeat(5 << 20))).text(HostPath.of("/list"))));
    }

    @ParameterizedTest
    @CsvSource({
        "card*, card0, true",
        "card*, card, true",
        "*a*b, aab, true",
        "*a*b, aaba, false",
        "fb?, fb10, false",
        "fb[0-3], fb2, true",
        "fb[!0-3], fb2, false",
        "fb[^0-3], fb7, true",
        "a[, a[, true",
        "a\\*, a*, true",
        "a\\*, ab, false"
    })
    void globMatchesAsAShellDoes(String pattern, String name, boolean matches) {
        assertEquals(matches, Glob.matches(pattern, name));
    }
}
