package dev.cdigen.cli;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The recorded runs of {@link ReleasedCommandTest} that need real device nodes, which only root can make. */
class ReleasedCommandIT {
    static List<String> runs() throws IOException {
        return ReleasedCommandTest.recorded("0.2.0", "runs-as-root.txt");
    }

    @ParameterizedTest
    @MethodSource("runs")
    void runKeepsItsExitCodeAndJsonKeys(String run, @TempDir Path root) throws Exception {
        FakeHost host = Hosts.debian(FakeHost.in(Files.createDirectory(root.resolve("loaded"))))
                .directory("/etc/systemd/system");
        for (HostPath path : host.specialFiles().keySet()) {
            if (host.specialFiles().get(path).isDevice()) {
                Path node = host.localPath(path).orElseThrow();
                Files.delete(node);
                Exec.run("mknod", "-m666", node, "c", 1, 3).requireSuccess();
            }
        }

        ReleasedCommandTest.assertRunMatches(root, run);
    }
}
