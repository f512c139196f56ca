package dev.cdigen.engine;

import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static dev.cdigen.testing.EngineHosts.K3S_CONFIG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where no daemon runs, its files are read as their owner would. In a table, {@code ~} ends a line. */
class ReadingSettingsTest {
    private static final String UNIT = "/usr/lib/systemd/system/docker.service";
    private static final String DROP_IN = "/etc/systemd/system/docker.service.d/site.conf";
    private static final String K3S_SETTINGS = "/etc/rancher/k3s/config.yaml";
    private static final String CONTAINERD = "/etc/containerd/config.toml";

    private static String lines(String text) {
        return text == null ? "" : text.replace('~', '\n') + "\n";
    }

    private static FakeHost docker(String release, String flags) throws IOException {
        return EngineHosts.docker(FakeHost.create(), release)
                .file(
                        UNIT,
                        "[Service]\nEnvironmentFile=-/etc/default/docker*\nExecStart=/usr/bin/dockerd " + flags + "\n");
    }

    private static List<String> alarms(Host host) throws IOException {
        return Cdi.doctor(host).examine().findings().stream()
                .filter(finding ->
                        finding.severity() != Severity.NOTE && !finding.code().matches("(spec|driver)-.*"))
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $O                     | [Service]~Environment="O=--cdi-spec-dir '/a b'"       |                                  | /a b
            $O                     | [Service]~Environment=O=--cdi-spec-dir\\s/o\\x41      |                                  | /oA
            $O                     | [Service]~Environment=O=--cdi-spec-dir=/lost          | O="--cdi-spec-dir /file"         | /file
            $O                     |                                                       | if x; then~O=--cdi-spec-dir=/a~fi | /a
            $O                     |                                                       | export O=--cdi-spec-dir=/lost    | /etc/cdi
            $O                     | Environment=O=--cdi-spec-dir=/no-section              |                                  | /etc/cdi
            $O                     | [Service]~Environment=O=--cdi-spec-dir=/a~Environment= |                                 | /etc/cdi
            $O                     | [Service]~#Environment=A=1 \\~Environment=O=--cdi-spec-dir=/a |                          | /a
            --cdi-spec-dir ${D}/x  | [Service]~Environment="D=/o'b %%"                     |                                  | /o'b %/x
            --cdi-spec-dir %t/$$x  |                                                       |                                  | /run/$x
            --cdi-spec-dir /lost   | [Service]~ExecStart=~ExecStart=-/bin/sh -c 'exec dockerd $O' | O=--cdi-spec-dir=/sh      | /sh
            -H fd://               | [Service]~ExecStart=~ExecStart=dockerd \\~# why~ --cdi-spec-dir /a |                     | /a
            """)
    void flagsAreReadAsSystemdPassesThem(String flags, String dropIn, String variables, String directory)
            throws IOException {
        FakeHost host =
                docker("28.5.2", flags).file(DROP_IN, lines(dropIn)).file("/etc/default/docker", lines(variables));

        assertEquals(
                directory,
                Cdi.engine(host, "docker").show().cdiSpecDirectories().value().get(0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/usr/local/lib/systemd/system/containerd.service",
                "/run/systemd/generator/containerd.service",
                "/etc/systemd/system.control/containerd.service.d/a.conf"
            })
    void unitIsFoundInEachOfSystemdsDirectories(String unit) throws IOException {
        FakeHost host = EngineHosts.containerd(FakeHost.create(), "1.7.24")
                .file("/usr/lib/systemd/system/containerd.service", "[Service]\nExecStart=/usr/bin/containerd\n")
                .file(unit, "[Service]\nExecStart=\nExecStart=/usr/bin/containerd -c /srv/c.toml\n")
                .file("/srv/c.toml", "version = 2\n");

        assertEquals(
                "/srv/c.toml",
                Cdi.engine(host, "containerd").configure().changes().get(0).name());
        assertEquals(
                "/srv/c.toml",
                Cdi.containerd(host)
                        .configure(RuntimeOptions.defaults().withCdiOnly(true))
                        .changes()
                        .get(0)
                        .name());
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            27.5.1, --add-runtime oci=/usr/bin/runc --default-runtime oci, true
            28.5.2, --feature containerd-snapshotter=true,                 true
            27.5.1, --feature cdi --cdi-spec-dir /etc/cdi,                 true
            27.5.1, --feature containerd-snapshotter=true,                 false
            28.5.2, --cdi-spec-dir /opt/cdi,                               false
            """)
    void editIsRefusedOnlyIfItsOwnKeyIsAFlag(String release, String flags, boolean isMade) throws IOException {
        ContainerEngine docker = Cdi.engine(docker(release, flags), "docker");

        if (isMade) {
            docker.configure().apply();
            assertTrue(docker.show().cdiEnabled().value());
        } else {
            assertEquals(List.of("engine-edit-refused docker.service"), Outcome.refusal(docker::configure));
        }
    }

    @Test
    void dockerThatWouldNotStartIsAnError() throws IOException {
        assertEquals(
                List.of("engine-config-invalid " + DAEMON_JSON + ":2"),
                alarms(docker("28.5.2", "--feature a=true").file(DAEMON_JSON, "{\n\"features\": {}}")));
        assertEquals(
                List.of("runtime-file-missing docker.service"),
                alarms(docker("28.5.2", "--add-runtime a=/gone").file(DAEMON_JSON, "{\"default-runtime\": \"a\"}")));
        assertEquals(
                List.of("runtime-file-missing docker.service"),
                alarms(docker("28.5.2", "--default-runtime io.containerd.kata.v2")));
        assertEquals(
                List.of("engine-config-invalid " + DAEMON_JSON + ":1"),
                alarms(docker("28.5.2", "-H fd://").file(DAEMON_JSON, "{\"hosts\": [\"unix://\"]}")));
    }

    @ParameterizedTest
    @CsvSource({"2.1.9, io.containerd.runtime.v1.linux", "2.1.9, io.containerd.runc.v1", "1.7.24, io.containerd.kata.v2"
    })
    void shimThatTheReleaseOrTheHostLacksIsAnError(String release, String type) throws IOException {
        FakeHost host = EngineHosts.containerd(FakeHost.create(), release).file(CONTAINERD, """
                version = 2
                [plugins."io.containerd.grpc.v1.cri"]
                enable_cdi = true
                containerd.runtimes.runc.runtime_type = "%s"
                """.formatted(type));

        assertEquals(List.of("runtime-file-missing " + CONTAINERD + ":4"), alarms(host));
    }

    @Test
    void missingProgramBecomesTheDefaultOnlyOfAnotherMachine() throws IOException {
        FakeHost host = EngineHosts.containerd(FakeHost.create(), "2.1.9").file("/tmp/other.toml", "");
        RuntimeOptions options = RuntimeOptions.defaults().withSetAsDefault(true);

        RuntimeOptions gone = options.withRuntimePath("/opt/gone");
        assertEquals(
                List.of("runtime-file-missing /opt/gone"),
                Outcome.refusal(() -> Cdi.containerd(host).configure(gone)));
        assertTrue(Cdi.containerd(host)
                .withConfig("/tmp/other.toml")
                .configure(gone)
                .isNeeded());
        assertTrue(Cdi.containerd(FakeHost.create()).configure(gone).isNeeded());
        assertTrue(Cdi.containerd(host.script("/opt/gone", "")).configure(gone).isNeeded());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            server                   | /etc/rancher/k3s/config.yaml          | data-dir: "/ssd" # why
            server                   | /etc/rancher/k3s/config.yaml.d/50.yaml | {~  "data-dir": "/ssd"~}
            server -c /srv/k.yaml    | /srv/k.yaml.d/a.yml                   | ---~  data-dir: /ssd
            'server' \\~ '-d' '/ssd' | /etc/rancher/k3s/config.yaml          | data-dir: /lost
            server -d /ssd           | /etc/systemd/system/k3s-x.service     | [Service]~ExecStart=/bin/unzip a -d /lost
            server                   | /etc/systemd/system/k3s.service.env   | K3S_DATA_DIR='/ssd'
            """)
    void k3sIsFoundWhereverItsSettingsPutIt(String flags, String file, String text) throws IOException {
        String config = "/ssd/agent/etc/containerd/config.toml";
        FakeHost host = EngineHosts.containerd(EngineHosts.docker(FakeHost.create(), "28.5.2"), "1.7.24")
                .directory("/var/lib/kubelet/pods")
                .file(config, "version = 3\n")
                .file(file, lines(text))
                .file(
                        "/etc/systemd/system/k3s.service",
                        lines("[Service]~EnvironmentFile=-/etc/systemd/system/%n.env~ExecStart=/bin/k3s " + flags));

        assertEquals(
                List.of("docker", "k3s"),
                Cdi.engines(host).stream().map(ContainerEngine::kind).toList());
        assertEquals(List.of(config), Cdi.engine(host, "k3s").show().files());
        assertEquals(List.of(config), Cdi.containerd(host).show().files());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {~  "default-runtime": "nvidia"~} | runtime-file-missing /etc/rancher/k3s/config.yaml:2
            # default-runtime: nvidia         |
            docker: true                      | kubelet-on-docker /etc/rancher/k3s/config.yaml:1
            container-runtime-endpoint: /x    | engine-not-understood /etc/rancher/k3s/config.yaml:1
            data-dir: /never-started          | engine-not-understood k3s
            data-dir+: /never-started         | engine-not-understood k3s
            kubelet-arg+:~- v=2~- container-runtime-endpoint=/run/cri-dockerd.sock | kubelet-on-docker /etc/rancher/k3s/config.yaml:3
            a: b: c                           | engine-config-invalid /etc/rancher/k3s/config.yaml:1
            """)
    void k3sSettingThatKeepsPodsFromTheGpuIsNamed(String settings, String alarm) throws IOException {
        FakeHost host = FakeHost.create().file(K3S_CONFIG, "version = 3\n").file(K3S_SETTINGS, lines(settings));

        assertEquals(Optional.ofNullable(alarm).stream().toList(), alarms(host));
    }

    @ParameterizedTest
    @ValueSource(strings = {"config.toml.tmpl", "config-v3.toml.tmpl"})
    void rke2FindsTheRuntimeItselfSoItsTemplateIsLeftAlone(String name) throws IOException {
        String directory = "/var/lib/rancher/rke2/agent/etc/containerd/";
        Server server = Server.inMemory()
                .withCdi()
                .with(directory + "config.toml", "version = 3\n")
                .with(directory + name, "version = 3\n");

        Cdi.setup(server.files())
                .plan(SetupOptions.defaults().withKubernetes(true))
                .apply();

        assertEquals("version = 3\n", server.text(directory + name));
        assertEquals(
                List.of(),
                alarms(server.with("/etc/rancher/rke2/config.yaml", "default-runtime: nvidia\n")
                        .files()));
    }

    @ParameterizedTest
    @CsvSource({
        "config.toml.tmpl, version = 3, true",
        "config-v3.toml.tmpl, version = 3, true",
        "config-v3.toml.tmpl, {{ template \"base\" . }}, false"
    })
    void templateThatCanNeverGetTheHandlerIsNamed(String name, String text, boolean isNamed) throws IOException {
        String template = K3S_CONFIG.replace("config.toml", name);
        Server server =
                Server.inMemory().withCdi().with(K3S_CONFIG, "version = 3\n").with(template, text);

        assertEquals(
                isNamed ? List.of("WARNING " + template) : List.of(),
                Cdi.setup(server.files()).plan(SetupOptions.defaults().withKubernetes(true)).findings().stream()
                        .filter(finding -> finding.code().equals("engine-edit-refused"))
                        .map(finding -> finding.severity().name() + " " + finding.location())
                        .toList());
    }

    @Test
    void podman6ReadsOneMainFileAndThenDropInsByName() throws IOException {
        String text = "engine.cdi_spec_dirs = ['/a']\n";
        FakeHost host = FakeHost.create();
        List<String> read = List.of(
                "/etc/containers/containers.conf",
                "/etc/containers/containers.conf.d/10.conf",
                "/usr/share/containers/containers.conf.d/20.conf",
                "/etc/containers/containers.rootful.conf.d/30.conf");
        read.forEach(file -> host.file(file, text));
        host.file("/usr/share/containers/containers.conf", text)
                .file("/usr/share/containers/containers.conf.d/10.conf", text)
                .file("/etc/containers/containers.rootless.conf.d/40.conf", text);

        assertEquals(read, Cdi.engine(host, "podman:6.0.0").show().files());
    }

    @Test
    void criOReadsEveryFileBelowTheDirectoryThatItIsGiven() throws IOException {
        FakeHost host = FakeHost.create()
                .file("/etc/crio/crio.conf.d/site/10.conf", "crio.runtime.cdi_spec_dirs = ['/a']\n")
                .file("/srv/crio/zz/a", "crio.runtime.cdi_spec_dirs = ['/b']\n");
        ContainerEngine crio = Cdi.engine(host, "cri-o:1.33");

        assertEquals(List.of("/a"), crio.show().cdiSpecDirectories().value());
        host.file("/lib/systemd/system/crio.service", "[Service]\nExecStart=/usr/bin/crio --config-dir /srv/crio\n");
        assertEquals(List.of("/b"), crio.show().cdiSpecDirectories().value());
    }

    @ParameterizedTest
    @CsvSource({"'', /a /b, kata", "--cdi-spec-dirs=/c --default-runtime runc, /c, runc"})
    void criOsVariablesCountWhereItHasNoFlag(String flags, String directories, String runtime) throws IOException {
        FakeHost host = FakeHost.create()
                .file("/etc/sysconfig/crio", "CONTAINER_CDI_SPEC_DIRS=\"/a,/b\"\nCONTAINER_DEFAULT_RUNTIME=kata\n")
                .file(
                        "/lib/systemd/system/crio.service",
                        lines("[Service]~EnvironmentFile=-/etc/sysconfig/crio~ExecStart=/usr/bin/crio " + flags));
        EngineSettings settings = Cdi.engine(host, "cri-o:1.33").show();

        assertEquals(directories, String.join(" ", settings.cdiSpecDirectories().value()));
        assertEquals(runtime, settings.defaultRuntime().value());
    }

    @ParameterizedTest
    @CsvSource({"4.9.3, /run/cdi", "5.4.2, /etc/cdi", "5.8.2, /run/cdi"})
    void specGoesWherePodmanBuildReadsItToo(String release, String directory) throws IOException {
        FakeHost host = Server.inMemory().withCdi().withPodman(release).files();

        assertEquals(
                Optional.of(directory + "/nvidia.json"),
                Cdi.setup(host).plan(SetupOptions.defaults()).specFile());
    }

    @ParameterizedTest
    @CsvSource({"1.1.5, systemd, true", "1.1.7, systemd, false", "1.1.5, cgroupfs, false"})
    void runcThatLosesDevicesAtAReloadIsNamed(String runc, String driver, boolean isNamed) throws IOException {
        Server server = Server.inMemory().withDocker("28.5.2");
        String packages = server.text("/var/lib/dpkg/status");
        server.with("/var/lib/dpkg/status", packages + "Package: runc\nStatus: install ok installed\nVersion: " + runc)
                .with(DAEMON_JSON, "{\"exec-opts\": [\"native.cgroupdriver=" + driver + "\"]}")
                .with(
                        "/etc/cdi/nvidia.json",
                        Cdi.generate(server.files(), GenerateOptions.defaults())
                                .spec()
                                .text(SpecFormat.JSON));

        assertEquals(isNamed, alarms(server.files()).contains("runc-loses-devices /usr/bin/runc"));
    }
}
