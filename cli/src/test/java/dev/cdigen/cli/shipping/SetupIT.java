package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code cdi setup} on an imitation Jetson under a real systemd. Docker and NVIDIA's unit are stand-ins. */
class SetupIT {
    /** Like Docker's unit, it is started again for ever. It dies on a config that matches the pattern in /run/fatal. */
    static final String SERVICES = """
            rm -f /usr/bin/podman /usr/bin/containerd
            cat >/usr/bin/dockerd <<'END'
            #!/bin/sh
            [ "$1" != --version ] || exec echo Docker version 26.1.5, build 0
            [ "$1" != --validate ] || { ! cat /run/invalid 2>/dev/null; exit; }
            ! grep -qsf /run/fatal /etc/docker/daemon.json || exit 1
            cp /etc/docker/daemon.json /run/loaded
            exec sleep infinity
            END
            chmod +x /usr/bin/dockerd
            unit() { file=/lib/systemd/system/$1; shift; printf '%s\\n' '[Service]' "$@" '[Install]' WantedBy=multi-user.target >"$file"; }
            unit docker.service ExecStart=/usr/bin/dockerd Restart=always RestartSec=1
            unit nvidia-cdi-refresh.service Type=oneshot 'ExecStart=install -D /srv/nvidia.yaml /run/cdi/nvidia.yaml'
            systemctl enable docker.service nvidia-cdi-refresh.service
            """;

    private static final String STATE = """
            find /etc/systemd/system /etc/docker /etc/cdi* /etc/udev /run/cdi /usr/local/bin/cdi /var/lib/cdigen \\
              \\( -type f -exec cksum {} + -o -printf '%p %l\\n' \\) 2>/dev/null | sort
            systemctl is-active cdigen.path cdigen-device-plugin docker || :
            cat /run/loaded
            """;

    private static final String RUN = "systemctl show -p InvocationID docker";
    private static final String OUR_UNITS =
            "systemctl is-active cdigen.path cdigen-device-plugin cdigen-gpu-monitor || :";
    private static final String INTERRUPTED = "cdi: error: interrupted; run the command again to finish [io-failed]\n";

    /**
     * Defines {@code interrupt UNIT HOOK COMMAND...}, which holds the unit in that hook, presses Ctrl-C on the command twice,
     * and lets the unit go on. It prints all that the command did, and then its exit code.
     */
    private static final String INTERRUPT = """
            interrupt() {
              mkdir -p /run/systemd/system/$1.d
              printf '%s\\n' '[Service]' "$2=+sh -c 'touch /run/held; while [ -e /run/hold ]; do sleep 0.1; done'" \\
                >/run/systemd/system/$1.d/hold.conf
              systemctl daemon-reload
              rm -f /run/held; touch /run/hold
              set -m; env --default-signal=INT "${@:3}" >/run/said 2>&1 & set +m
              until [ -e /run/held ]; do kill -0 $!; sleep 0.1; done
              kill -INT -$!
              until grep -q '^cdi: stopping' /run/said; do kill -0 $!; sleep 0.1; done
              kill -INT -$! || :
              rm /run/hold
              wait $! || echo "exit $?" >>/run/said
              cat /run/said
            }
            """;

    @TempDir
    Path work;

    private BootedMachine boot(String install) throws Exception {
        FakeHost jetson = BootedMachine.jetson(work.resolve("host"))
                .file(Server.DAEMON_JSON, Server.NVIDIA_AS_DEFAULT)
                .file("/srv/nvidia.yaml", Server.OTHER_SPEC)
                .script("/usr/bin/nvidia-container-runtime", "#!/bin/sh\n");
        return BootedMachine.boot(work, BootedMachine.installing(jetson, "/") + SERVICES + install)
                .settled();
    }

    @Test
    void fromThePackageRestartsOnlyWhenToldRefreshesAndUndoes() throws Exception {
        try (BootedMachine machine = boot("dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")))) {
            machine.sh("echo \"CDIGEN_OPTIONS=--format yaml --env 'A=b c'\" >/etc/default/cdigen");
            String before = machine.sh(STATE);
            String firstRun = machine.sh(RUN);
            assertEquals(3, machine.run("cdi setup --check").exitCode());
            assertEquals(before, machine.sh(STATE));

            // The warning is runc-loses-devices, for Debian 12's runc.
            assertEquals("""
                    /run/cdi/nvidia.json offers nvidia.com/gpu to docker 26.1.5
                    changed N files; `cdi setup --undo` puts them back
                    restart docker for this to take effect:
                        sudo systemctl restart docker
                    doctor: no error found, but see the warnings above
                    try: docker run --rm --device nvidia.com/gpu=all ubuntu ls /dev
                    """, machine.sh("cdi setup").replaceFirst("\\d+ files", "N files"));
            Exec refused = machine.run("echo unknown key >/run/invalid; cdi setup --restart");
            assertEquals(1, refused.exitCode());
            assertTrue(refused.err().contains("would not start: unknown key"), refused.err());
            assertFalse(machine.run("cdi setup").out().contains("systemctl restart"));
            assertEquals(firstRun, machine.sh("rm /run/invalid; " + RUN));
            assertTrue(machine.sh("cdi setup --restart").contains("\nrestarted docker\n"));
            machine.sh("grep -q '\"cdi\": true' /run/loaded");
            String settled = machine.sh(STATE + RUN);
            assertTrue(machine.sh("cdi setup --restart").contains("\nnothing changed\n"));
            assertEquals(settled, machine.sh(STATE + RUN));

            // As after a boot, at which NVIDIA's unit is started too.
            String spec = machine.sh("grep -q 'A=b c' /run/cdi/nvidia.json; cat /run/cdi/nvidia.json");
            machine.sh("rm -r /run/cdi; systemctl start nvidia-cdi-refresh cdigen; [ ! -e /run/cdi/nvidia.yaml ]");
            assertEquals(spec, machine.sh("cat /run/cdi/nvidia.json"));

            // A lost GPU is a warning to a refresh.
            machine.sh(
                    "cdi setup --expect-gpus 2 || :; systemctl start cdigen; sed -i 's/=/=--strict /' /etc/default/cdigen");
            assertEquals(1, machine.run("cdi refresh").exitCode());

            assertTrue(machine.sh("cdi setup --undo --restart").endsWith("\nrestarted docker\n"));
            assertEquals(before, machine.settled().sh(STATE));
            assertEquals(new Exec(0, "nothing to undo\n", ""), machine.run("cdi setup --undo --restart"));
        }
    }

    /** A reload takes the GPU from the containers of NVIDIA's legacy hook. Each one runs the generators. */
    @Test
    void reloadsSystemdOnlyForAUnitThatItHasRead() throws Exception {
        try (BootedMachine machine = boot("rm /lib/systemd/system/nvidia-cdi-refresh.service\n")) {
            Files.copy(Dist.ARCHIVE, work.resolve("cdigen.tar.gz"));
            machine.sh("""
                    mkdir -p /opt/cdigen /run/systemd/system-generators
                    tar -C /opt/cdigen --strip-components=1 -xf %s/cdigen.tar.gz
                    printf '#!/bin/sh\\necho reload >>/run/reloads\\n' >/etc/count; chmod +x /etc/count; touch /run/reloads
                    ln -s /etc/count /run/systemd/system-generators
                    """.formatted(work));

            machine.sh("/opt/cdigen/bin/cdi setup --take-over");
            assertEquals("active\n", machine.sh("systemctl is-active cdigen.path; cat /run/reloads"));

            machine.sh("echo '# An upgrade.' >>/opt/cdigen/share/cdigen/systemd/cdigen.path; cdi setup");
            assertEquals("reload\n", machine.sh("cat /run/reloads"));
        }
    }

    /** A file stands in for the kernel's log. */
    @Test
    void monitorLabelsTheNodeKeepsAnXidOverARestartAndIsUndone() throws Exception {
        try (BootedMachine machine = boot("dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")))) {
            String labels = MonitorFile.LABELS.toString();
            machine.sh("touch /dev/kmsg; cdi setup --kubernetes");
            machine.await("grep -qsx nvidia.com/gpu.product=Orin " + labels);

            machine.sh("echo '4,7,1000,-;NVRM: Xid (PCI:0000:01:00): 79, GPU has fallen off the bus.' >>/dev/kmsg");
            machine.await("grep -q 79 " + MonitorFile.FAULTS.path());
            machine.sh("""
                    : >/dev/kmsg
                    echo CDIGEN_PLUGIN_OPTIONS=--replicas 2 --cri-socket /run/cri.sock >/etc/default/cdigen
                    systemctl restart cdigen-device-plugin
                    """);
            machine.await("grep -qsx nvidia.com/gpu.product=Orin-SHARED " + labels);
            machine.sh("cdi kubernetes labels | grep -q ' nvidia.com/gpu.replicas=2 '");
            Exec doctor = machine.run("cdi doctor");
            assertEquals(1, doctor.exitCode());
            assertTrue((doctor.out() + doctor.err()).contains("Xid 79 (fallen off the bus)"), doctor.toString());

            machine.sh("cdi setup --undo; ! systemctl -q is-active cdigen-gpu-monitor");
            assertEquals(
                    "",
                    machine.run("ls -d " + labels + " " + MonitorFile.DIRECTORY).out());
        }
    }

    @Test
    void ctrlCWaitsForARestartAndRollsBackOnlyIfThatFails() throws Exception {
        try (BootedMachine machine = boot("dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")))) {
            String setup = INTERRUPT + "interrupt docker.service ExecStartPre cdi setup --restart";
            String before = machine.sh(STATE);

            String failed = machine.sh("echo '\"cdi\"' >/run/fatal\n" + setup);
            assertTrue(failed.contains("so the whole set-up was undone, and it runs again"), failed);
            assertEquals(before, machine.settled().sh(STATE));

            String worked = machine.sh("rm /run/fatal\n" + setup);
            assertTrue(worked.contains(INTERRUPTED) && worked.endsWith("\nrestarted docker\nexit 130\n"), worked);
            machine.sh("systemctl -q is-active docker; grep -q '\"cdi\": true' /run/loaded");
            assertFalse(machine.sh("cdi setup").contains("systemctl restart"));
        }
    }

    @Test
    void ctrlCAfterTheLastWriteKeepsTheFilesAndBeginsNoRestart() throws Exception {
        try (BootedMachine machine = boot("dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")))) {
            String firstRun = machine.sh("touch /dev/kmsg; " + RUN);

            String said = machine.sh(
                    INTERRUPT + "interrupt cdigen-gpu-monitor.service ExecStartPre cdi setup --kubernetes --restart");

            assertTrue(said.contains(INTERRUPTED) && said.endsWith("systemctl restart docker\nexit 130\n"), said);
            assertEquals(firstRun, machine.sh(RUN));
            assertEquals("active\nactive\nactive\n", machine.settled().sh(OUR_UNITS));
        }
    }

    @Test
    void ctrlCInAnUndoStartsTheStoppedUnitsAgain() throws Exception {
        try (BootedMachine machine = boot("dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")))) {
            machine.sh("touch /dev/kmsg; cdi setup --kubernetes");
            String before = machine.settled().sh(STATE);

            String said = machine.sh(INTERRUPT + "interrupt cdigen-gpu-monitor.service ExecStop cdi setup --undo");

            assertTrue(said.endsWith(INTERRUPTED + "exit 130\n"), said);
            assertEquals("active\nactive\nactive\n", machine.settled().sh(OUR_UNITS));
            assertEquals(before, machine.sh(STATE));
        }
    }

    @Test
    void fromAnArchiveStepsBackFromAnEngineThatDoesNotComeUp() throws Exception {
        String unpack = "mkdir /opt/cdigen; tar -C /opt/cdigen --strip-components=1 -xf "
                + Files.copy(Dist.ARCHIVE, work.resolve("cdigen.tar.gz"));
        try (BootedMachine machine = boot(unpack)) {
            String before = machine.sh(STATE);

            Exec first = machine.run("echo '\"cdi\"' >/run/fatal; /opt/cdigen/bin/cdi setup --restart");
            assertEquals(1, first.exitCode());
            assertTrue(first.err().contains("so the whole set-up was undone, and it runs again"), first.err());
            assertEquals(before, machine.settled().sh(STATE));

            machine.sh("rm /run/fatal; /opt/cdigen/bin/cdi setup --kubernetes --restart");
            machine.sh(
                    "systemctl is-enabled cdigen-device-plugin; ! systemctl show -p ActiveState cdigen-device-plugin | grep inactive");
            machine.sh("echo '\"cdi\"' >/run/fatal; sed -i '/\"cdi\"/d' /etc/docker/daemon.json");
            String working = machine.sh("cat /etc/docker/daemon.json /run/cdi/nvidia.json");
            Exec later = machine.run("cdi setup --restart");
            assertEquals(1, later.exitCode());
            assertTrue(later.err().contains("so its config was put back, and it runs again"), later.err());
            assertEquals(working, machine.sh("cat /etc/docker/daemon.json /run/cdi/nvidia.json"));

            // An enabled unit that is masked cannot be started again, and need not be.
            machine.sh("systemctl mask --runtime nvidia-cdi-refresh; cdi setup --undo --restart");
            assertEquals(before, machine.settled().sh(STATE));
        }
    }
}
