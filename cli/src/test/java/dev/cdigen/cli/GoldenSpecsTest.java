package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Golden;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each {@code host.json} is also a snapshot of format version 1, which every later release must still open. */
class GoldenSpecsTest {
    @ParameterizedTest
    @CsvSource({
        "jetson-orin, mounts, json",
        "jetson-orin, hooks, json",
        "jetson-orin, mounts, yaml",
        "h100, mounts, json",
        "h100, hooks, json",
        "multi-gpu-mig, mounts, json",
        "multi-gpu-mig, hooks, json",
        "nixos, mounts, json",
        "nixos, hooks, json",
        "nixos, env, json",
        "wsl, mounts, json",
        "wsl, hooks, json"
    })
    void snapshotGivesTheExactSpecAndFindings(String host, String loader, String format) throws IOException {
        Run run = Run.cdi(
                "generate",
                "--snapshot",
                Golden.DIRECTORY.resolve(host + "/host.json"),
                "--loader",
                loader,
                "--format",
                format);

        assertEquals(0, run.exitCode(), run.err());
        Golden.assertMatches(host + "/" + loader + "." + format, run.out());
        Golden.assertMatches(host + "/" + loader + ".findings.txt", run.err());
    }

    @ParameterizedTest
    @CsvSource({
        "management, --mode=management",
        "gds, --mode=gds",
        "mofed, --mode=mofed",
        "gdrcopy, --mode=gdrcopy",
        "nvswitch, --mode=nvswitch",
        "imex, --mode=imex",
        "none, --device-id=none",
        "compat32, --compat32"
    })
    void snapshotGivesEachFurtherSpecWithNoFinding(String name, String option) throws IOException {
        Run run = Run.cdi("generate", "--snapshot", Golden.DIRECTORY.resolve("hgx/host.json"), option);

        assertEquals("", run.err());
        Golden.assertMatches("hgx/" + name + ".json", run.out());
    }
}
