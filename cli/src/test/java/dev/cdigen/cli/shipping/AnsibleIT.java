package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The role, run by {@code ansible-playbook} on an imitation Jetson with a real systemd. */
@Tag("slow")
class AnsibleIT {
    private static final String CONFIG = "# Ours.\nversion = 2\n";
    private static final String AWKWARD = "NOTE=100% \"é\" $HOME \\n 'x' ;";

    /** An undo puts it back only if the host has all that it names. */
    private static final String NVIDIAS_SPEC = """
            cdiVersion: 0.5.0
            kind: nvidia.com/gpu
            devices:
            - {name: all, containerEdits: {deviceNodes: [{path: /dev/nvhost-ctrl-gpu}]}}
            """;

    /** Stand-ins for containerd and for NVIDIA's units, of which one is in /etc as some releases put it. */
    private static final String SERVICES = """
            unit() { file=$1; shift; printf '%s\\n' "$@" '[Install]' WantedBy=multi-user.target >"$file"; }
            unit /lib/systemd/system/containerd.service '[Service]' 'ExecStart=sleep infinity' \\
              'ExecStartPre=sh -c "echo start >>/run/starts"'
            unit /etc/systemd/system/nvidia-cdi-refresh.service '[Service]' Type=oneshot \\
              'ExecStart=install -D /srv/nvidia.yaml /run/cdi/nvidia.yaml'
            unit /lib/systemd/system/nvidia-cdi-refresh.path '[Path]' PathChanged=/usr/bin/nvidia-ctk
            systemctl enable containerd.service nvidia-cdi-refresh.service nvidia-cdi-refresh.path
            mkdir -p /etc/udev/rules.d
            # This machine's own engines would take part.
            rm -f /usr/bin/podman
            """;

    private static final String STATE = """
            find /etc/systemd/system /etc/containerd /etc/cdigen /etc/udev /run/cdi /usr/local/bin/cdi /opt/cdigen /var/lib/cdigen* \\
              /usr/bin/nvidia-c* /usr/local/sbin \\
              /opt/cdigen.* \\( -type f -exec cksum {} + -o -printf '%p %l\\n' \\) 2>/dev/null | sort
            systemctl show -p ActiveState -p UnitFileState nvidia-cdi-refresh.path cdigen.path
            systemctl show -p ActiveState cdigen-device-plugin
            """;

    /** Starts a pod's container that names every GPU and was allocated none, as containerd's shim does. */
    private static final String POD = """
            cd /srv; rm -f config.json; runc spec
            python3 - <<END
            import json
            config = json.load(open("config.json"))
            config["process"].update(args=["/probe", "once"], terminal=False, env=["NVIDIA_VISIBLE_DEVICES=all"], rlimits=[])
            config["annotations"] = {"io.kubernetes.cri.container-type": "container"}
            json.dump(config, open("config.json", "w"))
            END
            nvidia-container-runtime run pod | grep -o 'driver=.*'
            """;

    @TempDir
    Path work;

    private String setup;

    @BeforeEach
    void layOut() throws IOException {
        Dist.unpack(Dist.ARCHIVE, work.resolve("cdigen"));
        Files.copy(Dist.ARCHIVE, work.resolve("cdigen.tar.gz"));
        Files.writeString(work.resolve("site.yml"), "- {hosts: all, gather_facts: false, roles: [cdigen]}\n");
        FakeHost jetson = BootedMachine.jetson(work.resolve("host"))
                .file("/etc/containerd/config.toml", CONFIG)
                .file("/srv/nvidia.yaml", NVIDIAS_SPEC)
                .script("/usr/bin/nvidia-container-runtime", "#!/bin/sh\n");
        setup = BootedMachine.installing(jetson, "/")
                + SERVICES
                + "mkdir /srv/rootfs; tar -xOf %s layer.tar | tar -xC /srv/rootfs\n"
                        .formatted(Imitations.image(work.resolve("image")));
    }

    @Test
    void previewsAppliesRestsAndUndoes() throws Exception {
        Files.writeString(work.resolve("vars.yml"), """
                cdigen_archive: cdigen.tar.gz
                cdigen_containerd_options: [--set-as-default]
                cdigen_generate_options:
                  - --env
                  - |-
                    %s
                """.formatted(AWKWARD));
        try (BootedMachine machine = BootedMachine.boot(work, setup)) {
            String before = machine.settled().sh(STATE);

            String preview = play(machine, "--check --diff").requireSuccess();
            assertTrue(preview.contains(".default_runtime_name = \"nvidia\""), preview);
            assertTrue(preview.lines().count() < 300, preview);
            assertEquals(before, machine.sh(STATE));

            assertNotEquals(0, changes(play(machine, "")));
            assertEquals(
                    "nvidia.json\nnvidia.yaml.cdigen-aside\nstart\nstart\n",
                    machine.sh("cd /run/cdi; ls nvidia*; cat /run/starts"));
            assertEquals("enabled\nenabled\n", machine.sh("systemctl is-enabled cdigen{,.path}"));
            machine.sh("/opt/cdigen/*/lib/cache-classes --check");

            String spec = machine.sh("cat /run/cdi/nvidia.json");
            assertTrue(spec.contains(AWKWARD.replace("\\", "\\\\").replace("\"", "\\\"")), spec);
            assertEquals(spec, machine.sh("rm -r /run/cdi; systemctl start cdigen; cat /run/cdi/nvidia.json"));

            assertEquals(0, changes(play(machine, "--diff")));
            assertEquals("start\nstart\n", machine.sh("cat /run/starts"));

            machine.sh("rm /run/cdi/nvidia.json");
            assertEquals(1, changes(play(machine, "--check")));

            String release = machine.sh("ls /opt/cdigen");
            machine.sh("cd " + work + "; zcat cdigen.tar.gz | gzip -1 >next.tar.gz");
            play(machine, "-e cdigen_archive=next.tar.gz -e cdigen_java_package=openjdk-17-jre-headless")
                    .requireSuccess();
            assertNotEquals(release, machine.sh("ls /opt/cdigen"));
            assertEquals(machine.sh("echo /opt/cdigen/*/bin/cdi"), machine.sh("readlink /usr/local/bin/cdi"));

            String applied = machine.sh(STATE);
            assertNotEquals(0, changes(play(machine, "--check -e cdigen_state=absent")));
            assertEquals(applied, machine.sh(STATE));

            assertNotEquals(0, changes(play(machine, "-e cdigen_state=absent")));
            assertEquals(before, machine.settled().sh(STATE));
            assertEquals("start\nstart\nstart\n", machine.sh("cat /run/starts"));
            assertEquals(0, changes(play(machine, "-e cdigen_state=absent")));
        }
    }

    @Test
    void withTheDebianPackageRefusesBeforeTouchingAndThenAppliesAndUndoes() throws Exception {
        Files.writeString(work.resolve("vars.yml"), "cdigen_containerd_restart: false\n");
        String more = "dpkg -i %s\nsystemctl mask nvidia-cdi-refresh.path\n"
                .formatted(Files.copy(Dist.DEB, work.resolve("cdigen.deb")));
        try (BootedMachine machine = BootedMachine.boot(work, setup + more)) {
            String before = machine.settled().sh(STATE);

            Exec unusable =
                    play(machine, "-e '{cdigen_containerd_options: [--set-as-default, --nvidia-runtime-path, /gone]}'");
            assertTrue(unusable.exitCode() == 2 && unusable.out().contains("[runtime-file-missing]"), unusable.out());
            assertEquals(before, machine.sh(STATE));

            machine.sh("rm /usr/bin/nvidia-container-runtime");
            before = machine.sh(STATE);
            play(machine, "--check -e '{cdigen_containerd_options: [--set-as-default]}'")
                    .requireSuccess();
            play(machine, "-e '{cdigen_engines: [\"containerd:1.7.24\"]}'").requireSuccess();
            machine.sh("cd /etc/containerd; grep -q 'enable_cdi = true' config.toml && ! grep nvidia config.toml");
            machine.sh("rm -r /run/cdi; systemctl start cdigen; grep -q cdigen-hook /run/cdi/nvidia.json");
            assertEquals("start\n", machine.sh("cat /run/starts"));
            assertEquals("driver=none\n", machine.sh(POD));

            String plugin =
                    "-e '{cdigen_trust_pods: true, cdigen_device_plugin: true, cdigen_device_plugin_options: [--replicas, \"4\"]}'";
            play(machine, plugin).requireSuccess();
            machine.await("pgrep -f 'cdi.jar kubernetes serve --replicas [4]'");
            machine.await("pgrep -f 'cdi.jar kubernetes monitor --replicas [4]'");
            assertEquals(0, changes(play(machine, plugin)));
            assertEquals("driver=540.4.0\n", machine.sh(POD));
            machine.sh("grep -q nvidia-container-runtime /etc/containerd/config.toml");

            assertNotEquals(0, changes(play(machine, "")));
            assertEquals("driver=none\n", machine.sh(POD));
            machine.sh("cd /etc/containerd; grep -q 'enable_cdi = true' config.toml && ! grep nvidia config.toml");

            play(machine, "-e cdigen_state=absent").requireSuccess();
            assertEquals(before, machine.settled().sh(STATE));
        }
    }

    @Test
    void takesOverAndGivesBackAndSoDoesRemovingThePackage() throws Exception {
        Files.writeString(work.resolve("vars.yml"), "cdigen_trust_pods: true\n");
        String more = "dpkg -i %s\n".formatted(Files.copy(Dist.DEB, work.resolve("cdigen.deb")));
        String takeOver = "-e cdigen_take_over=true";
        try (BootedMachine machine = BootedMachine.boot(work, setup + more)) {
            String before = machine.settled().sh(STATE);

            assertNotEquals(0, changes(play(machine, takeOver)));
            assertEquals("driver=540.4.0\n", machine.sh(POD));
            assertEquals(0, changes(play(machine, takeOver)));

            assertNotEquals(0, changes(play(machine, "")));
            assertEquals("#!/bin/sh\n", machine.sh("cat /usr/bin/nvidia-container-runtime"));
            assertEquals(0, changes(play(machine, "")));

            machine.sh("cdi runtime remove; cdi setup --take-over; dpkg -r cdigen");
            assertEquals(
                    before.lines()
                            .filter(line -> !line.startsWith("UnitFileState="))
                            .toList(),
                    machine.settled()
                            .sh(STATE)
                            .lines()
                            .filter(line -> !line.startsWith("UnitFileState="))
                            .toList());
        }
    }

    private Exec play(BootedMachine machine, String options) throws IOException {
        return machine.run("""
                cd %s
                export ANSIBLE_ROLES_PATH=cdigen/share/cdigen/ansible/roles ANSIBLE_PIPELINING=1 ANSIBLE_MODULE_COMPRESSION=ZIP_STORED
                ansible-playbook -i jetson, -c local -e ansible_python_interpreter=/usr/bin/python3 -e @vars.yml site.yml %s
                """.formatted(work, options));
    }

    private static int changes(Exec play) {
        Matcher recap = Pattern.compile(" changed=(\\d+) ").matcher(play.requireSuccess());
        assertTrue(recap.find(), play.out());
        return Integer.parseInt(recap.group(1));
    }
}
