package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real kube-apiserver judges the manifests. */
class ApiServerIT {
    private static final String NVIDIAS = "daemonset.apps/nvidia-device-plugin-daemonset\n";
    private static final String CLASSES = "apis/node.k8s.io/v1/runtimeclasses";
    private static final String CLASS =
            "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: '%s'}, handler: '%s'}";
    private static final List<String> NAMES = List.of(
            "nvidia",
            "a",
            "0",
            "010",
            "true",
            "a-b",
            "a--b",
            "a.b",
            "1.2",
            "",
            "A",
            "a_b",
            "-a",
            "a-",
            ".a",
            "a.",
            "a..b",
            "a.-b",
            "a b",
            " a",
            "a/b",
            "a:b",
            "\u00e9",
            "a".repeat(63),
            "a".repeat(64),
            "a".repeat(253),
            "a".repeat(254));

    @TempDir
    Path directory;

    @Test
    void acceptsEveryGoldenManifestAndThePodsInTheDocs() throws IOException {
        Path golden = Golden.DIRECTORY.resolve("kubernetes");
        StringBuilder script = new StringBuilder("k create namespace gpu -o name\n");
        // Each is applied over the one before, as a user who changes an option would.
        script.append("for file in '" + golden + "'/*.yaml; do k apply --validate=strict -o name -f \"$file\"; done\n");
        for (String page : List.of("jetson", "nix")) {
            Matcher pod = Pattern.compile("(?s)<<'EOF'\n(apiVersion: v1\n.*?\n)EOF")
                    .matcher(Files.readString(Project.ROOT.resolve("docs/" + page + ".md")));
            assertTrue(pod.find(), page);
            Files.writeString(directory.resolve(page), pod.group(1));
            script.append("k create --dry-run=server --validate=strict -o name -f " + page + "\n");
        }

        assertEquals(
                "namespace/gpu\n" + NVIDIAS.repeat(2) + "daemonset.apps/jetsons\n" + NVIDIAS.repeat(3)
                        + "runtimeclass.node.k8s.io/gpu.example.com\nruntimeclass.node.k8s.io/nvidia\n"
                        + "pod/gpu\n".repeat(2),
                ApiServer.run(directory, script));
    }

    @Test
    void rejectsExactlyTheNamesThatWeReject() throws IOException {
        StringBuilder script = new StringBuilder();
        StringBuilder expected = new StringBuilder();
        for (String name : NAMES) {
            for (String option : List.of("--name", "--handler", "--namespace")) {
                boolean namespace = option.equals("--namespace");
                Run run = Run.cdi("kubernetes", namespace ? "device-plugin" : "runtime-class", option + "=" + name);
                String manifest = switch (option) {
                    case "--name" -> CLASS.formatted(name, "nvidia");
                    case "--handler" -> CLASS.formatted("nvidia", name);
                    default -> "{apiVersion: v1, kind: Namespace, metadata: {name: '" + name + "'}}";
                };
                Path file = Files.createTempFile(directory, "", ".yaml");
                Files.writeString(file, run.exitCode() == 0 && !namespace ? run.out() : "---\n" + manifest);
                String label = option + "=" + name + " ";
                script.append("printf %s '" + label + "'; post " + (namespace ? "api/v1/namespaces " : CLASSES + " "));
                script.append(file.getFileName()).append('\n');
                expected.append(label).append(run.exitCode() == 0 ? "201\n" : "422\n");
            }
        }

        assertEquals(expected.toString(), ApiServer.run(directory, script));
    }
}
