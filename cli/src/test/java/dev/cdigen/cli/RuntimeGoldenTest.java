package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case is {@code /etc/containerd} before and after {@code configure}, its options, and what it prints. */
class RuntimeGoldenTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @MethodSource("dev.cdigen.cli.ContainerdHost#goldenCases")
    void configureGivesTheGoldenFilesAndRemoveTakesThemBack(String name) throws IOException {
        ContainerdHost host = ContainerdHost.in(scratch).withGolden(name);
        List<String> options = ContainerdHost.goldenOptions(name);
        Map<String, String> before = host.configFiles();

        Run run = host.run("configure", options);

        assertEquals(0, run.exitCode(), run.err());
        Golden.assertMatches("containerd/" + name + "/output.txt", run.err() + run.out());
        if (options.contains("--print")) {
            assertEquals(before, host.configFiles());
            return;
        }
        Map<String, String> configured = host.configFiles();
        Map<String, String> after = new TreeMap<>(configured);
        after.remove("config.toml.cdigen-undo");
        for (Map.Entry<String, String> file : after.entrySet()) {
            Golden.assertMatches("containerd/" + name + "/after/" + file.getKey(), file.getValue());
        }
        assertEquals(ContainerdHost.texts(ContainerdHost.GOLDEN.resolve(name).resolve("after")), after);

        assertEquals(
                "containerd's config is up to date; no restart is needed\n",
                host.run("configure", options).out());
        assertEquals(configured, host.configFiles());

        assertEquals(0, host.run("remove").exitCode());
        assertEquals(before, host.configFiles());
        assertEquals(!before.isEmpty(), Files.exists(host.local("/etc")));
    }
}
