package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.located;
import static dev.cdigen.setup.SetupRuns.setUp;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Turning an option off takes its edits out of the engines' configs, unless that would break something. */
class UnwantedEditsTest {
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final String TASK = "/run/containerd/io.containerd.runtime.v2.task/k8s.io/0a1b";
    private static final SetupOptions KUBERNETES = USUAL.withKubernetes(true);

    @TempDir
    Path scratch;

    private Server containerd() throws IOException {
        return Server.in(scratch).withCdi().withContainerd("1.7.24", "version = 2\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theHandlerGoesAndCdiStaysOn(boolean byReset) throws IOException {
        Server plain = containerd();
        setUp(plain, USUAL);
        Server server = containerd();
        Map<String, String> before = server.state();
        setUp(server, KUBERNETES);
        SetupOptions off = byReset ? USUAL.withReset(true) : USUAL.withKubernetes(false);

        assertEquals(List.of("containerd"), setUp(server, off).servicesToRestart());

        assertEquals(plain.text(CONFIG), server.text(CONFIG));
        assertFalse(setUp(server, off).isNeeded());
        assertUndoes(server, before);
    }

    @Test
    void theHandlerStaysUntilNoPodRuns() throws IOException {
        Server server = containerd().with(TASK + "/init.pid", "7");
        setUp(server, KUBERNETES);
        String config = server.text(CONFIG);

        assertEquals(List.of("containerd"), located(Severity.WARNING, setUp(server, USUAL.withKubernetes(false))));
        assertEquals(config, server.text(CONFIG));

        server.files().remove(TASK);
        setUp(server, USUAL.withKubernetes(false));
        assertFalse(server.text(CONFIG).contains("nvidia"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theEditsOfConfigureAreNeverLostWithThem(boolean configuredFirst) throws IOException {
        Server server = containerd().withToolkit();
        RuntimeOptions other = RuntimeOptions.defaults().withRuntimeName("other");
        if (configuredFirst) {
            Cdi.containerd(server.files()).configure(other).apply();
        }
        setUp(server, KUBERNETES);
        Cdi.containerd(server.files()).configure(other).apply();
        String config = server.text(CONFIG);

        assertEquals(List.of("containerd"), located(Severity.WARNING, setUp(server, USUAL.withKubernetes(false))));

        assertEquals(config, server.text(CONFIG));
    }

    @Test
    void aLaterPlanKnowsThatTheHostIsForKubernetes() throws IOException {
        Server server = containerd().withDocker("24.0.9").with("/etc/kubernetes/kubelet.conf", "");
        setUp(server, KUBERNETES);

        SetupPlan later = setUp(server, USUAL);

        assertTrue(later.isForKubernetes());
        assertEquals(List.of("containerd:1.7.24"), later.enginesWithCdi());
    }
}
