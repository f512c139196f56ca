package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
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
        "--cdi.enabled,",
        "--set-as-default, containerd.setAsDefault = true;",
        "--cdi-only, containerd.addRuntime = false;",
        "--plain-runc, devicePlugin.enable = true;"
    })
    void moduleSetsWhatPrintNixDoes(String flag, @Nullable String setting) throws IOException {
        Files.writeString(
                work.resolve("printed.nix"),
                Exec.run(home.resolve("bin/cdi"), "runtime", "configure", "--print", "nix", flag)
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

    @Test
    void moduleAddsNoRuntimeThatNixpkgsLacks() throws IOException {
        assertEquals("{\"enable_cdi\":true}", evaluated("""
                (evaluateWith (removeAttrs pkgs [ "nvidia-container-toolkit" ]) ./cdigen/share/cdigen/nix/module.nix {
                  services.cdigen.enable = true;
                }).virtualisation.containerd.settings.plugins."io.containerd.grpc.v1.cri"
                """));
    }

    @Test
    void moduleServesDocker() throws IOException {
        String system = "(nixos { services.cdigen = { enable = true; };" + " virtualisation.docker.enable = true; })";

        String cdi = "{\"daemon\":{\"settings\":{\"features\":{\"cdi\":true}}}";
        assertEquals(cdi + ",\"rootless\":" + cdi + "}}", evaluated(system + ".virtualisation.docker"));
        assertEquals("nvidia-cdi-hook\n", built("""
                pkgs.runCommand "path" { } ''find ${toString %s.systemd.services.docker.path} -type f -executable \\
                  -printf '%%f\\n' >$out''
                """.formatted(system)));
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
