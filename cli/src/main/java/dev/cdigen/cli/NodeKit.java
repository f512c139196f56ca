package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.bundle.Member;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The bundle entries that a node needs to offer the GPU by itself: this program, the Java that runs it, and its units. */
final class NodeKit {
    private static final ContainerPath HOME = ContainerPath.of("/opt/cdigen");

    /** Each resource's name, by its path in the node. */
    private static final Map<String, String> RESOURCES = Map.of(
            "/etc/systemd/system/cdigen-device-plugin.service", "systemd/cdigen-device-plugin.service",
            "/etc/systemd/system/cdigen-gpu-monitor.service", "systemd/cdigen-gpu-monitor.service",
            "/usr/local/bin/cdi", "node/cdi",
            "/usr/local/bin/cdi-start", "node/cdi-start");

    private static final List<String> JAVA_PARTS = List.of("bin/java", "conf", "lib");

    private NodeKit() {}

    static List<Member> members() throws IOException {
        Path jar = Path.of(System.getProperty("java.class.path"));
        Path java = Path.of(System.getProperty("java.home")).toRealPath();
        if (!Files.isRegularFile(jar) || java.startsWith("/nix/store")) {
            throw Code.UNSUPPORTED.refusal(
                    "--plugin",
                    "this cdi is not one jar on a Java that would run in the node",
                    "run it from the archive that has its own Java");
        }
        List<Member> kit = new ArrayList<>();
        kit.add(Member.copy(HOME.append("cdi.jar"), jar));
        for (String part : JAVA_PARTS) {
            for (Path file : filesToRun(java.resolve(part))) {
                kit.add(Member.copy(HOME.append("java/" + java.relativize(file)), file));
            }
        }
        for (Map.Entry<String, String> resource : RESOURCES.entrySet()) {
            String text = Text.resource(NodeKit.class, "/dev/cdigen/cli/" + resource.getValue());
            kit.add(Member.written(ContainerPath.of(resource.getKey()), text.startsWith("#!") ? 0755 : 0644, text));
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
