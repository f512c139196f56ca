package dev.cdigen.cli.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.kubernetes.BundleOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds to a bundle what a node needs to offer the GPU by itself: this program, the Java that runs it, and its unit. */
final class NodeKit {
    private static final String HOME = "/opt/cdigen/";

    /** By their places in the node. */
    private static final Map<String, String> RESOURCES = Map.of(
            "/etc/systemd/system/cdigen-device-plugin.service", "systemd/cdigen-device-plugin.service",
            "/usr/local/bin/cdi", "node/cdi",
            "/usr/local/bin/cdi-start", "node/cdi-start");

    private static final List<String> JAVA_PARTS = List.of("bin/java", "conf", "lib");

    private NodeKit() {}

    static BundleOptions addTo(BundleOptions options) throws IOException {
        Path jar = Path.of(System.getProperty("java.class.path"));
        Path java = Path.of(System.getProperty("java.home")).toRealPath();
        if (!Files.isRegularFile(jar) || java.startsWith("/nix/store")) {
            throw Code.UNSUPPORTED.refusal(
                    "--plugin",
                    "this cdi is not one jar on a Java that would run in the node",
                    "run it from the archive that has its own Java");
        }
        BundleOptions kit = options.withFile(HOME + "cdi.jar", jar);
        for (String part : JAVA_PARTS) {
            for (Path file : filesToRun(java.resolve(part))) {
                kit = kit.withFile(HOME + "java/" + java.relativize(file), file);
            }
        }
        for (Map.Entry<String, String> resource : RESOURCES.entrySet()) {
            String name = "/dev/cdigen/cli/" + resource.getValue();
            try (InputStream text = requireNonNull(NodeKit.class.getResourceAsStream(name))) {
                kit = kit.withText(resource.getKey(), new String(text.readAllBytes(), UTF_8));
            }
        }
        return kit;
    }

    /** Follows links, since a distribution's Java keeps its settings in {@code /etc}. */
    private static List<Path> filesToRun(Path part) throws IOException {
        try (Stream<Path> files = Files.walk(part, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> Files.isRegularFile(file) && !file.endsWith("src.zip"))
                    .toList();
        }
    }
}
