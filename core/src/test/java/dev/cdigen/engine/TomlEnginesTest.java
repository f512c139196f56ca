package dev.cdigen.engine;

import static dev.cdigen.testing.EngineHosts.K3S_CONFIG;
import static dev.cdigen.testing.EngineHosts.everything;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.host.Host;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TomlEnginesTest {
    private static final String CONTAINERS_CONF = "/etc/containers/containers.conf";

    private static List<String> directories(Host host, String engine) throws IOException {
        return Cdi.engine(host, engine).show().cdiSpecDirectories().value();
    }

    @Test
    void podmansListIsExtendedFromTheFileThatSaysAppendUntilOneSaysNot() throws IOException {
        FakeHost host = EngineHosts.rootlessPodman(EngineHosts.podman(FakeHost.create(), "5.8.2"))
                .file(CONTAINERS_CONF, "[engine]\ncdi_spec_dirs = [\"/a\", {append=true}]\n")
                .file(CONTAINERS_CONF + ".d/b.conf", "[engine]\ncdi_spec_dirs = [\"/b\"]\n")
                .file(
                        "/home/alice/.config/containers/containers.conf",
                        "engine.cdi_spec_dirs = [{append=false}, '/c']");

        assertEquals(List.of("/etc/cdi", "/var/run/cdi", "/a", "/b"), directories(host, "podman"));
        assertEquals(List.of("/c"), directories(host, "podman@alice"));
        assertEquals(List.of("/etc/cdi", "/var/run/cdi"), directories(host, "podman:5.4.2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"podman:5.6.0", "podman@alice:5.6.0", "cri-o:1.33.3"})
    void directoryIsAddedByADropInAndStaysText(String name) throws IOException {
        FakeHost host = EngineHosts.rootlessPodman(FakeHost.create())
                .file(CONTAINERS_CONF, "[engine]\ncdi_spec_dirs = [{append=true}]\n");
        Map<String, String> before = everything(host);
        ContainerEngine engine = Cdi.engine(host, name).withSpecDirectory("/srv/a\"b\\c");
        assertEquals(List.of(), Cdi.engine(host, name).configure().changes());

        engine.configure().apply();

        assertEquals(List.of("/etc/cdi", "/var/run/cdi", "/srv/a\"b\\c"), directories(host, name));
        assertEquals(List.of(), engine.configure().changes());
        engine.remove().apply();
        assertEquals(before, everything(host));
    }

    @Test
    void directoryThatCannotBeAddedIsRefused() {
        FakeHost host = FakeHost.create().file(CONTAINERS_CONF + ".d/zzz.conf", "[engine]\ncdi_spec_dirs = []\n");

        assertEquals(
                List.of("engine-edit-refused " + CONTAINERS_CONF + ".d/zzz.conf"),
                Outcome.refusal(Cdi.engine(host, "podman:5.6.0")::configure));
        assertEquals(
                List.of("engine-edit-refused /srv"),
                Outcome.refusal(Cdi.engine(host, "podman:5.4.0").withSpecDirectory("/srv")::configure));
        assertEquals(
                List.of("engine-edit-refused /srv"),
                Outcome.refusal(Cdi.engine(host, "containerd:2.1").withSpecDirectory("/srv")::configure));
    }

    @Test
    void k3sMustHaveStartedOnce() {
        assertEquals(
                List.of("engine-edit-refused " + K3S_CONFIG),
                Outcome.refusal(Cdi.engine(FakeHost.create(), "k3s:2.0.4")::configure));
    }

    @Test
    void k3sWithoutCdiIsRefused() {
        FakeHost host = FakeHost.create().file(K3S_CONFIG, "version = 2\n");

        assertEquals(
                List.of("engine-edit-refused " + K3S_CONFIG),
                Outcome.refusal(Cdi.engine(host, "k3s:1.7.23")::configure));
    }
}
