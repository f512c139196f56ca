package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.plugin.FakeNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ServeCommandTest {
    @TempDir
    Path root;

    @Test
    void printsEachStateAsItComes() throws Exception {
        PipedWriter pipe = new PipedWriter();
        PrintWriter out = new PrintWriter(pipe);
        Thread command = new Thread(
                () -> Main.run(out, out, "kubernetes", "serve", "--root", root.toString(), "--replicas=2", "--json"));
        try (FakeNode node = new FakeNode(root);
                BufferedReader lines = new BufferedReader(new PipedReader(pipe))) {
            node.withGpus(1).startContainerd(true);
            command.start();

            assertTrue(lines.readLine().contains("\"code\":\"plugin-waiting\""));
            node.startKubelet();
            assertTrue(lines.readLine().endsWith("\"findings\":[],\"devices\":[\"0::0\",\"0::1\"]}"));
        } finally {
            command.interrupt();
            command.join();
        }
    }

    @Test
    void strictEndsAtTheFirstWarning() throws IOException {
        try (FakeNode node = new FakeNode(root)) {
            node.withGpus(1).startContainerd(false).startKubelet();

            assertEquals(
                    new Run(
                            1,
                            "offering 0 of nvidia.com/gpu\n",
                            "containerd v1.7.24: warning: it runs with CDI off, and would start a pod without its GPU;"
                                    + " turn CDI on, and restart containerd [containerd-cdi-off]\n"
                                    + "    sudo cdi runtime configure --root " + root + " --cdi-only\n"),
                    Run.cdi("kubernetes", "serve", "--root", root, "--strict"));
        }
    }

    @Test
    void missingSpecIsToBeWrittenInsideTheRoot() throws IOException {
        try (FakeNode node = new FakeNode(root)) {
            node.startContainerd(true).startKubelet();

            String err =
                    Run.cdi("kubernetes", "serve", "--root", root, "--strict").err();

            assertTrue(err.contains(" --output " + root + "/etc/cdi/nvidia.json\n"), err);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "containerd.sock", "tcp://engine"})
    void engineSocketMustBeAnAbsolutePath(String socket) {
        assertEquals(
                2,
                Run.cdi("kubernetes", "serve", "--root", root, "--strict", "--cri-socket=" + socket)
                        .exitCode());
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "1001", "two"})
    void replicasMustBeASensibleNumber(String replicas) {
        assertEquals(
                2,
                Run.cdi("kubernetes", "serve", "--root", root, "--replicas=" + replicas)
                        .exitCode());
    }
}
