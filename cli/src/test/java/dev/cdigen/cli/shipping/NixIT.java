package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.ProofHost;
import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
            "experimental-features = nix-command flakes",
            "flake-registry = ",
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
    void theArchiveIsAFlakeWithThePackageAndTheModule() throws IOException {
        Path host = userFlake();
        flake("build", "--out-link", work + "/result", "path:" + host + "#cdi");
        Path built = Files.readSymbolicLink(work.resolve("result"));

        assertTrue(Files.isExecutable(Path.of(work + "/root" + built, "bin/cdi")), built::toString);
        assertEquals(built.toString(), flake("eval", "--raw", "path:" + host + "#modulesPackage"));
    }

    @Test
    void theArchivesLockIsComplete() throws IOException {
        assertEquals(
                "1",
                flake(
                                "eval",
                                "--no-update-lock-file",
                                "--apply",
                                "module: builtins.length module.imports",
                                "file://" + Dist.ARCHIVE + "#nixosModules.default")
                        .strip());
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
            Exec proof = host.run("""
                    for gpu in /dev/nvidia0 /dev/nvidia1; do rm $gpu; mknod -m 666 $gpu c 1 5; done
                    cdi doctor --run""");
            assertEquals("", proof.err());
            assertTrue(proof.requireSuccess().contains("passed: docker run --gpus all"), proof::toString);

            host.sh("rm -r /run/cdigen-runtime /run/cdi; mkdir /srv/nodes; mv /dev/nvidia* /srv/nodes");
            assertEquals(75, boot(host, system).exitCode(), "a boot without the driver");
            assertEquals(NONE, host.sh(run.formatted("")));

            host.sh("rm -r /run/cdigen-runtime /etc/docker/daemon.json");
            host.restart();
            assertEquals(NONE, host.sh("docker start -a plain"), "with the module turned off");
        }
    }

    @Test
    void moduleGivesEachDockerOnlyWhatItNeeds() throws IOException {
        String system = system("", """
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
        for (String unit : List.of("services.docker", "user.services.docker")) {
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
    void moduleReadsJetpacksListsAndDriverRootAndSoDoesTheDoctor(@TempDir Path scratch) throws Exception {
        Path cdigen = Dist.unpack(Dist.ARCHIVE, scratch.resolve("cdigen"));
        Files.writeString(scratch.resolve("boot"), bootScript("""
                (evaluateWith (pkgs // {
                  nvidia-jetpack = {
                    containerDeps = "/srv/deps";
                    l4t-core = "/srv/core";
                    l4tCsv = { outPath = "/srv/lists"; fileNames = [ "l4t.csv" ]; };
                  };
                }) ./cdigen/share/cdigen/nix/module.nix {
                  services.cdigen = { enable = true; package = "%s"; };
                  hardware.nvidia-jetpack.enable = true;
                  hardware.graphics = { package = "/srv/3d"; extraPackages = [ "/srv/extra" ]; };
                })""".formatted(cdigen)));
        String host = BootedMachine.installing(BootedMachine.jetson(scratch.resolve("host")), "/srv/deps")
                + """
                mv /srv/deps/dev/* /dev; mv /srv/deps%s /srv/lists; rm -r /srv/deps/etc
                mkdir -p /srv/core /srv/3d /srv/extra /srv/farm/lib; ln -s /srv/farm /run/opengl-driver
                """.formatted(Hosts.LISTS);

        try (BootedMachine machine = BootedMachine.boot(scratch, host)) {
            String table = machine.sh("bash -e %s/boot >&2; cat /run/cdi/cdigen-runtime.table".formatted(scratch));

            for (String path :
                    List.of("/dev/nvhost-ctrl-gpu", "/run/opengl-driver", "/srv/core", "/srv/3d", "/srv/extra")) {
                assertTrue(table.contains('"' + path + '"'), path + " in " + table);
            }
            machine.sh(cdigen + "/bin/cdi doctor --engine podman:5.8");
        }
    }

    @Test
    void moduleFindsTheDriverOfAServerWithoutGraphics(@TempDir Path scratch) throws IOException {
        String system = system(
                "",
                "hardware = { graphics.enable = false; nvidia = { enabled = true; package = \"/srv/driver\"; }; };");
        try (ProofHost host =
                ProofHost.with(ProofHost.Engine.CONTAINERD_2, scratch).withProbe(scratch)) {
            host.sh("mkdir -p /srv/driver/lib; mv /usr/lib/*-linux-gnu/lib{cuda,nvidia-}* /srv/driver/lib");
            assertNotEquals(0, boot(host, system("", "")).exitCode());

            boot(host, system).requireSuccess();
            assertEquals(
                    BOTH, host.sh("ctr run --rm --device nvidia.com/gpu=all --rootfs /srv/image server /probe once"));
        }
    }

    @Test
    void moduleKeepsWhatNvidiasModuleWasToldAndCleansUpForIt(@TempDir Path scratch) throws IOException {
        String system = system("", """
                hardware.nvidia-container-toolkit = {
                  device-name-strategy = "type-index";
                  discovery-mode = "nvml";
                  extraArgs = [ "--device-id" "1" ];
                  mounts = [
                    { hostPath = "/srv/my models"; containerPath = "/models"; mountOptions = [ "ro" ]; }
                    { hostPath = "/srv/absent"; containerPath = "/absent"; mountOptions = [ "rw" ]; }
                  ];
                };""");
        try (ProofHost host = ProofHost.with(ProofHost.Engine.PODMAN_5, scratch).withProbe(scratch)) {
            host.sh("mkdir '/srv/my models'; echo 'cdi_spec_dirs = %s' >>/etc/containers/containers.conf"
                    .formatted(evaluated(
                            system + ".virtualisation.containers.containersConf.settings.engine.cdi_spec_dirs")));
            boot(host, system).requireSuccess();

            assertEquals(
                    SECOND,
                    host.sh(
                            "podman run --network none --cap-add MKNOD --device nvidia.com/gpu=gpu1 --rootfs /srv/image /probe once"));
            host.sh("grep -q '\"/models\"' /run/cdi/nvidia.json; ! cdi list | grep gpu=gpu0");
            assertEquals("", host.sh(text(system + ".systemd.services.cdigen-runtime.preStop") + "; ls /run/cdi"));
        }
        assertEquals(
                "[\"services.cdigen mounts /srv/absent read-only. Have the container mount it, to write there.\"]",
                evaluated(system + ".warnings"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k3s  | k3s        | #[plugins.cri.containerd.runtimes.nvidia]             | true
            k3s  | k3s        | [plugins.cri.containerd.runtimes.nvidia-experimental] | true
            k3s  | k3s        | [plugins.cri.containerd.runtimes.nvidia]              | false
            rke2 | rke2-agent | [plugins.cri.containerd.runtimes."nvidia".options]    | false
            """)
    void k3sFindsTheRuntimeUnlessItsTemplateDefinesTheHandler(
            String name, String unit, String line, boolean finds, @TempDir Path scratch) throws Exception {
        String service = system("", "services.%s = { enable = true; role = \"agent\"; };".formatted(name))
                + ".systemd.services." + unit;
        String start = "\n%s\nPATH=%s/bin command -v nvidia-container-runtime"
                .formatted(text(service + ".preStart"), text("toString " + service + ".path"));
        String template =
                "cd /var/lib/rancher/%s/agent/etc/containerd; echo '%s' >config.toml.tmpl".formatted(name, line);

        try (BootedMachine machine = BootedMachine.boot(scratch, "install -D /bin/true " + RUNTIME)) {
            machine.sh("mkdir -p /var/lib/rancher/%s/agent/etc/containerd".formatted(name) + start);

            assertEquals(finds, machine.run(template + start).exitCode() == 0);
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
        assertEquals(
                "[\"nvidia-container-toolkit-cdi-generator.service\"]",
                evaluated(systemd + ".services.cdigen.aliases"));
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
        Files.writeString(scratch.resolve("boot"), bootScript("""
                nixos { services.cdigen = { enable = true; package = "%s"; extraArgs = [ "--env" ''A='b' "$c" \\d'' ]; }; }
                """.formatted(
                        Dist.unpack(Dist.ARCHIVE, scratch.resolve("cdigen")))));
        String host = BootedMachine.installing(BootedMachine.jetson(scratch.resolve("host")), "/");

        try (BootedMachine machine = BootedMachine.boot(scratch, host)) {
            String spec = machine.sh("bash -e %s/boot >&2; cat /run/cdi/nvidia.json".formatted(scratch));

            assertTrue(spec.contains("/cdigen-hook") && spec.contains("A='b' \\\"$c\\\" \\\\d"), spec);
        }
    }

    /** Returns the machine that has these settings, and whose package is the {@code cdi} of a {@link ProofHost}. */
    private static String system(String own, String others) {
        return "(nixos { services.cdigen = { enable = true; package = \"/usr/local\"; wait = \"0s\"; %s }; %s })"
                .formatted(own, others);
    }

    private static Exec boot(ProofHost host, String system) throws IOException {
        return host.run(bootScript(system));
    }

    /** Returns commands that do what NixOS does for the module at boot. */
    private static String bootScript(String system) throws IOException {
        return text("""
                with %s; ''
                  touch /etc/NIXOS
                  printf %%s ${lib.escapeShellArg (environment.etc."default/cdigen".text or "")} >/etc/default/cdigen
                  ${systemd.services.cdigen-runtime.script}
                  ${systemd.services.cdigen.script}
                ''""".formatted(system));
    }

    /** Writes a user's flake that takes the archive as the manual says, with the stand-ins as its nixpkgs. */
    private static Path userFlake() throws IOException {
        Path nixpkgs = Files.createDirectories(work.resolve("nixpkgs"));
        Files.copy(work.resolve("stand-ins.nix"), nixpkgs.resolve("stand-ins.nix"));
        Files.writeString(nixpkgs.resolve("flake.nix"), """
                {
                  outputs = { self }: rec {
                    standIns = import ./stand-ins.nix { javaHome = "%s"; system = "%s"; };
                    legacyPackages.${standIns.pkgs.system} = standIns.pkgs;
                  };
                }
                """.formatted(
                        System.getProperty("java.home"), text("builtins.currentSystem")));
        Path host = Files.createDirectories(work.resolve("host"));
        Files.writeString(host.resolve("flake.nix"), """
                {
                  inputs.nixpkgs.url = "path:%s";
                  inputs.cdigen.url = "file://%s";
                  inputs.cdigen.inputs.nixpkgs.follows = "nixpkgs";
                  outputs = { self, nixpkgs, cdigen }: with nixpkgs.standIns; {
                    cdi = cdigen.packages.${pkgs.system}.default;
                    modulesPackage = builtins.head (evaluate (builtins.head cdigen.nixosModules.default.imports) {
                      services.cdigen.enable = true;
                    }).environment.systemPackages;
                  };
                }
                """.formatted(nixpkgs, Dist.ARCHIVE));
        return host;
    }

    private static String flake(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("nix", "--offline"));
        command.addAll(List.of(arguments));
        return inOwnStore(command).requireSuccess();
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
        List<String> command = new ArrayList<>(List.of(program.split(" ")));
        command.add(file.toString());
        return inOwnStore(command);
    }

    private static Exec inOwnStore(List<String> arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(new ArrayList<>(arguments));
        command.command().addAll(List.of("--store", work + "/root"));
        command.environment().put("NIX_CONFIG", String.join("\n", SETTINGS));
        command.environment().put("HOME", work.toString());
        return Exec.run(command);
    }
}
