package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs what discovery's findings advise, as it is printed, and sees the finding go. */
class DiscoveryFixesTest {
    @TempDir
    Path directory;

    private Path snapshot(String name, FakeHost host, DiscoverOptions options) throws IOException {
        return Files.writeString(
                directory.resolve(name), Cdi.scan(host, options).text());
    }

    private static List<Object> advice(Run refused, String pattern) {
        Matcher printed = Pattern.compile(pattern).matcher(refused.err());
        assertTrue(refused.exitCode() != 0 && printed.find(), refused.toString());
        return new ArrayList<>(List.of(printed.group(1).split(" ", -1)));
    }

    private static Run generate(Path snapshot, List<Object> options) {
        return Run.cdi(Stream.concat(Stream.of("generate", "--snapshot", snapshot), options.stream())
                .toArray());
    }

    @Test
    void rescanRecordsWhatWasLacking() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create()).file("/srv/model", "");
        List<Object> mount = List.of("--mount", "/srv/model");
        Path plain = snapshot("plain.json", host, DiscoverOptions.defaults());
        // A fuller snapshot stands in for the host.
        Path standIn = snapshot(
                "host.json", host, DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of("/srv/model"))));
        Path rescanned = directory.resolve("rescanned.json");

        List<Object> rescan = advice(generate(plain, mount), "\n    cdi (scan .*) host.json\n");
        Collections.addAll(rescan, rescanned, "--snapshot", standIn);

        assertEquals(0, Run.cdi(rescan.toArray()).exitCode());
        assertEquals("", generate(rescanned, mount).err());
    }

    @Test
    void namingAWslStoreSettlesIt() throws IOException {
        FakeHost host = Hosts.wsl(FakeHost.create()).remove(Hosts.WSL_STORE + "/libcuda_loader.so");
        Path snapshot = snapshot(
                "host.json", host, DiscoverOptions.defaults().withLibrarySearchPaths(List.of(Hosts.WSL_OLD_STORE)));

        assertEquals(
                "",
                generate(snapshot, advice(generate(snapshot, List.of()), "as in (.*) \\["))
                        .err());
    }
}
