package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the Python script with which a guide's pod checks CUDA, on the imitation driver and a private /dev. Needs root. */
class CudaCheckIT {
    private static final Pattern SCRIPT = Pattern.compile("(?m)^ +- \\|\\n((?: {6}.*\\n)+)");
    private static final String WITH_NODES = """
            mount -t tmpfs dev /dev
            cd /dev && touch $1
            LD_LIBRARY_PATH=$2 IMITATE=$3 /usr/bin/python3 -c "$4"
            """;

    @ParameterizedTest
    @ValueSource(strings = {"jetson.md", "nix.md"})
    void passesOnlyIfCudaStartsAndMakesAContext(String guide, @TempDir Path driver) throws IOException {
        String script = SCRIPT.matcher(String.join("", new Page(guide).blocks("sh")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)
                .replaceAll("(?m)^ {6}", "");
        Imitations.driver(driver, "540.4.0");

        assertEquals(new Exec(0, "CUDA works\n", ""), run("nvidia0", driver, "", script));
        assertEquals(new Exec(100, "CUDA error 100\n", ""), run("nvmap", driver, "", script));
        assertEquals(new Exec(46, "CUDA error 46\n", ""), run("nvidia0", driver, "busy", script));
    }

    private static Exec run(String node, Path driver, String state, String script) throws IOException {
        return Exec.run("unshare", "--mount", "sh", "-euc", WITH_NODES, "check", node, driver, state, script);
    }
}
