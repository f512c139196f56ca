package dev.cdigen.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Writes bundles, and reads them back. */
final class Bundles {
    static final BundleOptions PLAIN = BundleOptions.of(DiscoverOptions.defaults());

    private Bundles() {}

    /** Returns each entry's text by name, or for a link an arrow and its target. */
    static Map<String, String> entries(Host host, BundleOptions options) throws IOException {
        Path file = FakeHost.create().root().resolve("driver.tar");
        NodeBundle.collect(host, options).planWrite(file).apply();
        return entries(file);
    }

    static Map<String, String> entries(Path file) throws IOException {
        Map<String, String> entries = new LinkedHashMap<>();
        try (TarArchiveInputStream tar = new TarArchiveInputStream(Files.newInputStream(file), UTF_8.name())) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                String content =
                        entry.isSymbolicLink() ? "-> " + entry.getLinkName() : new String(tar.readAllBytes(), UTF_8);
                assertNull(entries.put(entry.getName(), content), entry.getName());
            }
        }
        return entries;
    }

    /** Returns the entries but for the two that {@link Hosts#bareJetson} always brings. */
    static Map<String, String> extras(Host host, BundleOptions options) throws IOException {
        return extras(entries(host, options));
    }

    static Map<String, String> extras(Map<String, String> entries) {
        assertTrue(entries.keySet().remove("opt/gpu/libcuda.so.1.1"));
        assertTrue(entries.keySet().remove(Hosts.LISTS.substring(1) + "/l4t.csv"));
        entries.keySet().removeIf(name -> name.startsWith("opt/gpu/libcuda.so"));
        return entries;
    }

    static List<String> warnings(Host host, BundleOptions options) throws IOException {
        return brief(NodeBundle.collect(host, options).findings());
    }

    static List<String> refusal(Host host, BundleOptions options) {
        return brief(assertThrows(CdiException.class, () -> NodeBundle.collect(host, options))
                .findings());
    }

    static Path specFile(String name, String text) {
        return FakeHost.create().file("/" + name, text).root().resolve(name);
    }

    static Path generatedSpec(Host host, DiscoverOptions discovery) throws IOException {
        GenerateOptions options = GenerateOptions.defaults().withDiscovery(discovery);
        return specFile("nvidia.json", Cdi.generate(host, options).spec().text(SpecFormat.JSON));
    }

    private static List<String> brief(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }
}
