package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The class cache speeds a run up or does nothing. */
@Tag("slow")
class ClassCacheIT {
    @TempDir
    Path scratch;

    private Path home;
    private Path cache;

    @BeforeEach
    void unpackAndCache() throws IOException {
        home = Dist.unpack(Dist.ARCHIVE, scratch.resolve("cdigen"));
        cache = writeCache();
    }

    @Test
    void holdsTheClassesThatGenerateLoads() throws IOException {
        Path log = scratch.resolve("loaded");
        // A bundled runtime that logs, after the launcher's own flags have turned logging off.
        FakeHost.in(home).script("/lib/runtime/bin/java", """
                #!/bin/sh
                [ "$1" = -version ] || export _JAVA_OPTIONS=-Xlog:class+load:file=%s
                exec %s/bin/java "$@"
                """.formatted(log, System.getProperty("java.home")));
        writeCacheIfNeeded();

        Exec.run(home.resolve("bin/cdi"), "generate", "--snapshot", Dist.JETSON).requireSuccess();

        for (String name : List.of("picocli.CommandLine", "dev.cdigen.Cdi", "tools.jackson.core.JsonGenerator")) {
            assertTrue(Files.readString(log).contains(name + " source: shared objects file"), name);
        }
    }

    @Test
    void damageIsHarmless() throws IOException {
        byte[] whole = Files.readAllBytes(cache);
        for (int length : List.of(0, 10, 3000, whole.length / 2, whole.length - 5000)) {
            Files.write(cache, Arrays.copyOf(whole, length));
            assertRunsAsEver();
        }
        for (int offset : List.of(0, 8, 40, 300, whole.length / 4, whole.length / 2)) {
            byte[] damaged = whole.clone();
            Arrays.fill(damaged, offset, offset + 2048, (byte) 0x55);
            Files.write(cache, damaged);
            assertRunsAsEver();
        }
    }

    @Test
    void isReplacedOnlyWhenStale() throws IOException {
        assertEquals("", writeCacheIfNeeded());
        Files.setLastModifiedTime(home.resolve("lib/cdi.jar"), FileTime.fromMillis(1000));

        assertRunsAsEver();
        assertEquals(new Exec(3, "", ""), Exec.run(home.resolve("lib/cache-classes"), "--check"));
        writeCache();
        assertEquals(new Exec(0, "", ""), Exec.run(home.resolve("lib/cache-classes"), "--check"));
    }

    @Test
    void movingTheInstallationIsHarmless() throws IOException {
        home = Files.move(home, scratch.resolve("elsewhere"));

        assertRunsAsEver();
    }

    @Test
    void aCacheThatNamesAnotherJavaIsHarmless() throws IOException {
        byte[] foreign = Files.readAllBytes(cache);
        String text = new String(foreign, StandardCharsets.ISO_8859_1);
        foreign[text.indexOf("Server VM")] = 'Z';
        Files.write(cache, foreign);

        assertRunsAsEver();
    }

    private void assertRunsAsEver() throws IOException {
        assertEquals(Dist.VERSION_RUN, Exec.run("env", "-C", scratch, home.resolve("bin/cdi"), "--version"));
    }

    private Path writeCache() throws IOException {
        return Path.of(writeCacheIfNeeded().substring("changed ".length()).strip());
    }

    private String writeCacheIfNeeded() throws IOException {
        return Exec.run(home.resolve("lib/cache-classes")).requireSuccess();
    }
}
