package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.ProofHost;
import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Nix files, built in Nix's sandbox and evaluated by Nix, with stand-ins for nixpkgs. */
@Tag("slow")
class NixIT {
    /** A store of the test's own, whose sandbox may see this machine's programs. */
    private static final List<String> SETTINGS = List.of(
            "sandbox = true",
            "sandbox-fallback = false",
            "sandbox-paths = /bin /usr /lib /lib64? /etc " + System.getProperty("java.home"),
            "build-users-group =",
            "substituters =");

    private static final String RUNTIME = "/run/cdigen-runtime/bin/nvidia-container-runtime";
    private static final String BOTH = "gpu0=open gpu1=open driver=570.86.15\n";
    private static final String SECOND = "gpu0=denied gpu1=open driver=570.86.15\n";
    private static final String NONE = "gpu0=denied gpu1=denied driver=none\n";

    @TempDir
    static Path work;

    private static Path home;

    @BeforeAll
    static void unpack() throws IOException {
        home = Dist.unpack(Dist.ARCHIVE, work.resolve("cdigen"));
        Files.copy(Project.ROOT.resolve("cli/src/test/nix/stand-ins.nix"), work.resolve("stand-ins.nix"));
        Files.copy(Dist.JETSON, work.resolve("host.json"));
    }

    @Test
    void buildsTheGoldenSpecs() throws IOException {
        assertEquals(Dist.jetsonSpec(), built("buildSpec { snapshot = ./host.json; }"));
        assertEquals(
                Files.readString(Dist.JETSON.resolveSibling("mounts.yaml")),
                built("buildSpec { snapshot = ./host.json; name = \"nvidia.yaml\"; }"));
    }

    @Test
    void mergesFilesAreAnOutputThatTheSpecKeepsInTheStore() throws IOException {
        String path = nix(
                        "nix-build --no-out-link",
                        "buildSpec { snapshot = ./host.json; options = [ \"--loader\" \"merge\" ]; }")
                .requireSuccess()
                .strip();
        Spec spec = Spec.parse(Files.readString(Path.of(work + "/root" + path)), path);
        Path hook = Path.of(spec.edits().hooks().get(0).path());
        String references = Exec.run("nix-store", "--store", work + "/root", "--query", "--references", path)
                .requireSuccess();

        assertEquals(references.strip(), hook.getParent().getParent().toString());
        assertTrue(Files.isExecutable(Path.of(work + "/root" + hook)));
        assertEquals(
                Path.of("libcuda.so.1.1"),
                Files.readSymbolicLink(Path.of(work + "/root" + hook.resolveSibling("usr/lib/cdi-nvidia/libcuda.so.1")))
                        .getFileName());
    }

    @Test
    void optionsStayText() throws IOException {
        String spec = built("buildSpec { snapshot = ./host.json; options = [ \"--env\" \"A=é '$(id)' *\" ]; }");

        assertTrue(spec.contains("\"A=é '$(id)' *\""), spec);
    }

    @Test
    void aRefusalFailsTheBuild() throws IOException {
        Exec build = nix("nix-build", "buildSpec { snapshot = ./host.json; options = [ \"--mode\" \"wsl\" ]; }");

        assertEquals(100, build.exitCode());
        assertTrue(build.err().contains("[driver-missing]"), build.err());
    }

    @Test
    void packagesCacheIsStillValidInTheStore() throws IOException {
        assertEquals(
                Dist.VERSION_RUN.out(),
                built(
                        "pkgs.runCommand \"check\" { } \"${cdigen}/lib/cache-classes --check; ${cdigen}/bin/cdi -V >$out\""));
    }

    @ParameterizedTest
    @CsvSource({
        "--nvidia-runtime-path " + RUNTIME + ",",
        "--nvidia-runtime-path " + RUNTIME + " --set-as-default, containerd.setAsDefault = true;",
        "--nvidia-runtime-path " + RUNTIME + ", devicePlugin.enable = true;",
        "--cdi-only, containerd.addRuntime = false;"
    })
    void moduleSetsWhatPrintNixDoes(String flags, @Nullable String setting) throws IOException {
        Files.writeString(
                work.resolve("printed.nix"),
                Exec.run("sh", "-c", "$0 runtime configure --print nix " + flags, home.resolve("bin/cdi"))
                        .requireSuccess());

        String printed = evaluated("(import ./printed.nix { inherit pkgs; }).virtualisation.containerd");

        assertTrue(printed.contains("\"enable_cdi\":true"), printed);
        assertEquals(
                printed,
                evaluated("(nixos { services.cdigen = { enable = true; %s }; }).virtualisation.containerd"
                        .formatted(Objects.toString(setting, ""))));
    }

    @ParameterizedTest
    @CsvSource({"cdigen-device-plugin, serve", "cdigen-gpu-monitor, monitor"})
    void modulesDevicePluginIsTheShippedUnitWithItsOptionsAsText(String name, String command) throws IOException {
        String unit = built("""
                pkgs.runCommand "unit" { } "printf %s ${lib.escapeShellArg (nixos {
                  services.cdigen = {
                    enable = true;
                    package = "/cdigen";
                    devicePlugin = { enable = true; extraArgs = [ "--cri-socket" "/a b/100%$" ]; };
                  };
                }).systemd.units."UNIT.service".text} >$out"
                """.replace("UNIT", name));

        assertTrue(
                unit.contains(
                        "\nExecStart=/cdigen/bin/cdi kubernetes " + command + " \"--cri-socket\" \"/a b/100%%$$\"\n"),
                unit);
        assertTrue(unit.contains("+/usr/bin/mkdir ") && unit.contains("\nProtectSystem=strict\n"), unit);
    }

    @Test
    void moduleDoesNothingUntilEnabledAndRefusesNvidiasGenerator() throws IOException {
        String verdicts = "map (each: each.assertion) (nixos { services.cdigen.enable = true; %s }).assertions";

        assertEquals("{}", evaluated("nixos { }"));
        assertEquals("[true,true]", evaluated(verdicts.formatted("")));
        assertEquals("[false,true]", evaluated(verdicts.formatted("hardware.nvidia-container-toolkit.enable = true;")));
    }

    @ParameterizedTest
    @CsvSource({"DOCKER, 26.1.5", "DOCKER_28, 28.5.2"})
    void moduleServesDockerWhoseOwnRuncIsFirstOnItsPath(ProofHost.Engine docker, String version, @TempDir Path scratch)
            throws IOException {
        String system =
                system("", "virtualisation.docker = { enable = true; package.version = \"" + version + "\"; };");
        String run = "docker run --network none %s " + Imitations.IMAGE + " /probe once";
        try (ProofHost host = ProofHost.with(docker, scratch).withProbe(scratch)) {
            host.sh("""
                    mkdir -p /etc/docker; echo '%s' >/etc/docker/daemon.json
                    printf '#!/bin/sh\\nPATH=$PATH:%s/bin exec /usr/bin/dockerd "$@"' >/usr/local/bin/dockerd
                    chmod +x /usr/local/bin/dockerd
                    """.formatted(
                            evaluated(system + ".virtualisation.docker.daemon.settings"),
                            text("toString " + system + ".systemd.services.docker.path")));
            boot(host, system).requireSuccess();
            host.restart();

            assertEquals(SECOND, host.sh(run.formatted("--gpus device=1")));
            assertEquals(BOTH, host.sh(run.formatted("--runtime nvidia")));
            assertEquals(NONE, host.sh(run.formatted("--name plain")));

            host.sh("rm -r /run/cdigen-runtime /run/cdi; mkdir /srv/nodes; mv /dev/nvidia* /srv/nodes");
            assertEquals(75, boot(host, system).exitCode(), "a boot without the driver");
            assertEquals(NONE, host.sh(run.formatted("")));

            host.sh("rm -r /run/cdigen-runtime /etc/docker/daemon.json");
            host.restart();
            assertEquals(NONE, host.sh("docker start -a plain"), "with the module turned off");
        }
    }

    @Test
    void moduleGivesEachDockerAndK3sOnlyWhatItNeeds() throws IOException {
        String system = system("", """
                services.k3s.enable = true;
                virtualisation.docker = {
                  enable = true;
                  package.version = "29.2.0";
                  rootless = { enable = true; package.version = "24.0.9"; };
                };""");

        assertEquals(
                "{\"features\":{\"cdi\":true},\"runtimes\":{\"nvidia\":{\"path\":\"" + RUNTIME + "\"}}}",
                evaluated(system + ".virtualisation.docker.daemon.settings"));
        assertEquals(
                "\"cdigen\"", evaluated(system + ".virtualisation.docker.rootless.daemon.settings.default-runtime"));
        for (String unit : List.of("services.docker", "user.services.docker", "services.k3s")) {
            assertEquals("[\"/run/cdigen-runtime\"]", evaluated(system + ".systemd." + unit + ".path"), unit);
        }
        assertEquals("true", evaluated(system + ".hardware.graphics.enable"));
    }

    @Test
    void moduleServesPodman(@TempDir Path scratch) throws IOException {
        String system = system("", "virtualisation.podman.enable = true;");
        try (ProofHost host = ProofHost.with(ProofHost.Engine.PODMAN_4, scratch).withProbe(scratch)) {
            host.sh("printf '[engine.runtimes]\\nnvidia = %s\\n' >>/etc/containers/containers.conf"
                    .formatted(evaluated(
                            system + ".virtualisation.containers.containersConf.settings.engine.runtimes.nvidia")));
            boot(host, system).requireSuccess();

            assertEquals(
                    SECOND,
                    host.sh(
                            "podman --runtime nvidia run --network none -e NVIDIA_VISIBLE_DEVICES=1 --rootfs /srv/image /probe once"));
        }
    }

    @Test
    void modulesHandlerGivesAPodWhatItNamesOnlyIfPodsAreTrusted(@TempDir Path scratch) throws IOException {
        String pod =
                "ctr run --rm --runc-binary " + RUNTIME + " --annotation io.kubernetes.cri.container-type=container"
                        + " --env NVIDIA_VISIBLE_DEVICES=all --rootfs /srv/image pod /probe once";
        try (ProofHost host =
                ProofHost.with(ProofHost.Engine.CONTAINERD_2, scratch).withProbe(scratch)) {
            boot(host, system("trustPods = true;", "")).requireSuccess();
            assertEquals(BOTH, host.sh(pod));

            boot(host, system("", "")).requireSuccess();
            assertEquals(NONE, host.sh(pod));
        }
    }

    @Test
    void moduleReadsJetpacksListsAndDriverRoot(@TempDir Path scratch) throws Exception {
        FakeHost jetson = BootedMachine.jetson(scratch.resolve("host"));
        Files.writeString(
                scratch.resolve("boot"), text("""
                (evaluateWith (pkgs // {
                  nvidia-jetpack = { containerDeps = "/srv/deps"; l4tCsv = { outPath = "/srv/lists"; fileNames = [ "l4t.csv" ]; }; };
                }) ./cdigen/share/cdigen/nix/module.nix {
                  services.cdigen = { enable = true; package = "%s"; extraArgs = [ "--loader" "mounts" ]; };
                  hardware.nvidia-jetpack.enable = true;
                }).systemd.services.cdigen.script""".formatted(Dist.unpack(Dist.ARCHIVE, scratch.resolve("cdigen")))));
        String host = BootedMachine.installing(jetson, "/srv/deps") + """
                mv /srv/deps/dev/* /dev; mv /srv/deps%s /srv/lists; rm -r /srv/deps/etc; touch /etc/NIXOS
                """.formatted(Hosts.LISTS);

        try (BootedMachine machine = BootedMachine.boot(scratch, host)) {
            String table = machine.sh("bash -e %s/boot >&2; cat /run/cdi/cdigen-runtime.table".formatted(scratch));

            assertTrue(table.contains("/srv/deps/usr/lib/") && table.contains("\"/dev/nvhost-ctrl-gpu\""), table);
        }
    }

    @Test
    void moduleShipsTheHelpersAndHasItsContainersWait() throws IOException {
        String systemd = """
                (nixos {
                  services.cdigen.enable = true;
                  virtualisation.oci-containers = { backend = "podman"; containers.app = { }; };
                }).systemd""";

        assertTrue(evaluated(systemd + ".services.cdigen.before").contains("\"podman-app.service\""));
        assertTrue(evaluated(systemd + ".units.\"cdigen-poll.service\".text")
                .contains("[Service]\\nEnvironment=PATH=/usr/bin:"));
        assertEquals("After=cdigen.service\n", built("""
                pkgs.runCommand "order" { } "sh ${%s.generators.cdigen-generator} early; grep -rh After early >$out"
                """.formatted(systemd)));
    }

    @Test
    void modulesBootScriptWritesTheSpec() throws IOException {
        assertEquals(Dist.jetsonSpec(), built("""
                pkgs.runCommand "boot" { } ''
                  (${(nixos {
                    services.cdigen = { enable = true; extraArgs = [ "--snapshot" "${./host.json}" ]; };
                  }).systemd.services.cdigen.script})
                  cp /run/cdi/nvidia.json $out
                ''
                """));
    }

    @Test
    void modulesBootScriptPicksTheLoaderAsSetupWould(@TempDir Path scratch) throws Exception {
        Files.writeString(
                scratch.resolve("boot"), built("""
                pkgs.runCommand "boot" { } "printf %%s ${lib.escapeShellArg (nixos {
                  services.cdigen = { enable = true; package = "%s"; extraArgs = [ "--env" "A='b'" ]; };
                }).systemd.services.cdigen.script} >$out"
                """.formatted(Dist.unpack(Dist.ARCHIVE, scratch.resolve("cdigen")))));
        String host = BootedMachine.installing(BootedMachine.jetson(scratch.resolve("host")), "/");

        try (BootedMachine machine = BootedMachine.boot(scratch, host + "touch /etc/NIXOS")) {
            String spec = machine.sh("bash -e %s/boot >&2; cat /run/cdi/nvidia.json".formatted(scratch));

            assertTrue(spec.contains("/cdigen-hook") && spec.contains("A='b'"), spec);
        }
    }

    /** Returns the machine that has these settings, and whose package is the {@code cdi} of a {@link ProofHost}. */
    private static String system(String own, String others) {
        return "(nixos { services.cdigen = { enable = true; package = \"/usr/local\"; wait = \"0s\"; %s }; %s })"
                .formatted(own, others);
    }

    private static Exec boot(ProofHost host, String system) throws IOException {
        return host.run("touch /etc/NIXOS\n" + text(system + ".systemd.services.cdigen.script"));
    }

    private static String text(String expression) throws IOException {
        return built(
                "pkgs.runCommand \"text\" { } \"printf %%s ${lib.escapeShellArg (%s)} >$out\"".formatted(expression));
    }

    private static String built(String expression) throws IOException {
        String path =
                nix("nix-build --no-out-link", expression).requireSuccess().strip();
        return Files.readString(Path.of(work + "/root" + path));
    }

    private static String evaluated(String expression) throws IOException {
        return nix("nix-instantiate --eval --strict --json", expression)
                .requireSuccess()
                .strip();
    }

    private static Exec nix(String program, String expression) throws IOException {
        Path file =
                Files.writeString(work.resolve("test.nix"), """
                with import ./stand-ins.nix { javaHome = "%s"; };
                with import ./cdigen/share/cdigen/nix { inherit pkgs; };
                let nixos = evaluate ./cdigen/share/cdigen/nix/module.nix; in
                %s
                """.formatted(System.getProperty("java.home"), expression));
        ProcessBuilder command = new ProcessBuilder(program.split(" "));
        command.command().addAll(List.of("--store", work + "/root", file.toString()));
        command.environment().put("NIX_CONFIG", String.join("\n", SETTINGS));
        command.environment().put("HOME", work.toString());
        return Exec.run(command);
    }
}
