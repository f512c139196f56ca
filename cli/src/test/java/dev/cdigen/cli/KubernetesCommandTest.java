package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KubernetesCommandTest {
    @ParameterizedTest
    @CsvSource({
        "runtime-class, runtime-class",
        "runtime-class-named, runtime-class --name gpu.example.com --handler 123",
        "device-plugin, device-plugin",
        "device-plugin-jetson, device-plugin --jetson",
        "device-plugin-by-class, device-plugin --runtime-class nvidia --namespace gpu --image localhost:5000/plugin:1",
        "device-plugin-volume-mounts, device-plugin --jetson --device-list-strategy volume-mounts",
        "device-plugin-cdi, device-plugin --device-list-strategy cdi-cri",
        "device-plugin-jetson-cdi, device-plugin --jetson --device-list-strategy cdi-cri --name jetsons"
                + " --node-selector kubernetes.io/arch=arm64 --node-selector jetson=true"
    })
    void printsTheExactManifest(String golden, String arguments) throws IOException {
        Run run = kubernetes(arguments);

        assertEquals(new Run(0, run.out(), ""), run);
        Golden.assertMatches("kubernetes/" + golden + ".yaml", run.out());
    }

    @ParameterizedTest
    @CsvSource({
        "runtime-class --handler a.b, option-invalid",
        "runtime-class --name Nvidia, option-invalid",
        "device-plugin --runtime-class a_b, option-invalid",
        "device-plugin --namespace a.b, option-invalid",
        "device-plugin --image=, option-invalid",
        "device-plugin --image https://example.com/plugin, option-invalid",
        "device-plugin --name a.b, option-invalid",
        "device-plugin --node-selector Example.com/a=b, option-invalid",
        "device-plugin --node-selector a=b --node-selector a=c, option-invalid",
        "device-plugin --node-selector a=b/c, option-invalid"
    })
    void refusesAndPrintsNoManifest(String arguments, String code) {
        Run run = kubernetes(arguments);

        assertEquals(new Run(1, "", run.err()), run);
        assertTrue(run.err().contains(code), run.err());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bundle",
                "bundle --output -",
                "runtime-class --check",
                "device-plugin --node-selector jetson",
                "device-plugin --device-list-strategy cdi"
            })
    void wrongUsageExitsWithTwo(String arguments) {
        assertEquals(2, kubernetes(arguments).exitCode());
    }

    @Test
    void manifestFileIsWrittenOnce(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("class.yaml");
        String command = "runtime-class --output " + file;

        assertEquals(new Run(3, "would change " + file + "\n", ""), kubernetes(command + " --check"));
        assertEquals(new Run(0, "changed " + file + "\n", ""), kubernetes(command));
        assertEquals(new Run(0, file + " is up to date\n", ""), kubernetes(command));
        assertEquals(kubernetes("runtime-class").out(), Files.readString(file));
    }

    private static Run kubernetes(String arguments) {
        return Run.cdi((Object[]) ("kubernetes " + arguments).split(" ", -1));
    }
}
