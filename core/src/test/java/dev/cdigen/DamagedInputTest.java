package dev.cdigen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

/**
 * Whatever a host's text files or a snapshot hold, the result is a valid spec or a refusal with a fix. Some
 * damage is harmless and some is not, so each property needs its share of both: refusing everything does not pass.
 */
class DamagedInputTest {
    private static final List<String> SPLINTERS = List.of(
            "\0",
            "\n",
            "\r",
            "\"",
            "'",
            ",",
            ";",
            "#",
            "*",
            "[",
            "\\",
            "/",
            "..",
            "/../",
            "::",
            " ",
            "<",
            "&",
            "-1",
            "99999999999999999999",
            "é",
            "\uFFFD",
            "null",
            "{}",
            "[]",
            "$ORIGIN",
            "libcuda.so",
            ".so",
            "");

    private static String damage(String text, long seed) {
        Random random = new Random(seed);
        StringBuilder damaged = new StringBuilder(text);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(damaged.length() + 1);
            damaged.replace(
                    at,
                    Math.min(damaged.length(), at + random.nextInt(6)),
                    SPLINTERS.get(random.nextInt(SPLINTERS.size())));
        }
        return damaged.toString();
    }

    private static void assertSpecOrRefusal(Callable<Host> host, long seed, int percentSpecs, int percentRefusals)
            throws Exception {
        Statistics.collect(givesSpec(host, seed));
        Statistics.coverage(share -> {
            share.check(true).percentage(percent -> percent >= percentSpecs);
            share.check(false).percentage(percent -> percent >= percentRefusals);
        });
    }

    private static boolean givesSpec(Callable<Host> host, long seed) throws Exception {
        try {
            Spec spec = Outcome.of(
                            host.call(),
                            GenerateOptions.defaults()
                                    .withLoader(
                                            List.of(Loader.values()).get(Math.floorMod(seed, Loader.values().length))))
                    .spec();
            assertEquals(spec, Spec.parse(spec.text(SpecFormat.JSON), "spec.json"));
            return true;
        } catch (CdiException refusal) {
            assertTrue(
                    refusal.findings().stream()
                            .anyMatch(finding -> finding.severity() == Severity.ERROR
                                    && !finding.fix().isEmpty()
                                    && !finding.location().startsWith("spec.json")),
                    refusal.getMessage());
            return false;
        }
    }

    private static FakeHost damageFile(FakeHost host, String path, long seed) throws IOException {
        return host.file(path, damage(new String(host.read(HostPath.of(path)), UTF_8), seed));
    }

    @Property(seed = "1", tries = 300)
    void lists(@ForAll long seed) throws Exception {
        assertSpecOrRefusal(
                () -> damageFile(
                        Hosts.jetsonOrin(FakeHost.create()),
                        Hosts.LISTS + (seed % 4 == 0 ? "/devices.csv" : "/drivers.csv"),
                        seed),
                seed,
                50,
                30);
    }

    @Provide
    Arbitrary<String> textFiles() {
        return Arbitraries.of(
                "/proc/driver/nvidia/version",
                "/proc/driver/nvidia/gpus/0000:3b:00.0/information",
                "/etc/ld.so.conf",
                "/etc/OpenCL/vendors/nvidia.icd",
                "/usr/share/vulkan/icd.d/nvidia_icd.json");
    }

    @Property(seed = "2", tries = 300)
    void procAndManifests(@ForAll("textFiles") String path, @ForAll long seed) throws Exception {
        assertSpecOrRefusal(() -> damageFile(Hosts.debian(FakeHost.create()), path, seed), seed, 75, 5);
    }

    @Property(seed = "3", tries = 300)
    void nvidiaSmiAndMigMinors(@ForAll long seed) throws Exception {
        FakeHost host = Hosts.multiGpuMig(FakeHost.create());

        assertSpecOrRefusal(
                () -> seed % 5 == 0
                        ? damageFile(host, "/proc/driver/nvidia-caps/mig-minors", seed)
                        : host.answering(damage(Hosts.MIG_LIST, seed), damage(Hosts.MIG_XML, seed)),
                seed,
                5,
                75);
    }

    @Provide
    Arbitrary<String> snapshots() {
        return Arbitraries.of("jetson-orin", "multi-gpu-mig", "nixos");
    }

    @Property(seed = "4", tries = 1500)
    void snapshot(@ForAll("snapshots") String name, @ForAll long seed) throws Exception {
        List<String> parts = new ArrayList<>(List.of(
                Files.readString(Golden.DIRECTORY.resolve(name + "/host.json")).split("\"", -1)));
        // Damage inside one string leaves the JSON well formed more often, and so reaches further.
        int part = Math.floorMod(new Random(seed).nextInt(), parts.size() - 1) | (seed % 8 == 0 ? 0 : 1);
        parts.set(part, damage(parts.get(part), seed).replace("\0", "\\u0000"));
        Path file = Files.writeString(FakeHost.create().root().resolve("host.json"), String.join("\"", parts));

        assertSpecOrRefusal(() -> Host.snapshot(file), seed, 25, 50);
    }
}
