package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Debian package and its units, under a real systemd. */
class BootIT {
    private static final String SPEC = "/run/cdi/nvidia.json";

    @TempDir
    Path work;

    private String install;

    @BeforeEach
    void copyThePackage() throws IOException {
        install = "dpkg -i " + Files.copy(Dist.DEB, work.resolve("cdigen.deb")) + "\n";
    }

    @Test
    void packageInstallsQuietlyFollowsJavaAndLeavesNothing() throws Exception {
        try (BootedMachine machine = BootedMachine.boot(work, "")) {
            machine.settled().sh(install);

            assertEquals(Dist.VERSION_RUN, machine.run("cdi --version"));
            assertEquals("/usr/share/man/man1/cdi-generate.1.gz\n", machine.sh("man -w cdi generate"));
            assertEquals(
                    new Exec(0, "", ""),
                    machine.run(
                            "systemd-analyze verify cdigen.service cdigen.path cdigen-nodes.service cdigen-poll.service"));
            assertEquals(
                    "disabled\ndisabled\n",
                    machine.run("systemctl is-enabled cdigen cdigen.path").out());
            machine.sh("/usr/lib/cdigen/lib/cache-classes --check");

            machine.sh("""
                    rm /usr/lib/cdigen/lib/*.jsa
                    cd /tmp; mkdir -p java/DEBIAN java/usr/lib/jvm/other; touch java/usr/lib/jvm/other/release
                    printf '%s\\n' 'Package: other-java' 'Version: 1' 'Architecture: all' >java/DEBIAN/control
                    dpkg -b java && dpkg -i java.deb
                    /usr/lib/cdigen/lib/cache-classes --check
                    """);

            machine.sh("systemctl enable cdigen.service; dpkg -r cdigen");
            assertEquals(
                    "", machine.sh("find /usr/lib /usr/bin /etc/systemd -maxdepth 3 -name cdi -o -name 'cdigen*'"));
        }
    }

    @Test
    void jetsonHasASpecBeforeContainerdStartsAndAfterEachUpdate() throws Exception {
        FakeHost jetson = Hosts.jetsonOrin(FakeHost.in(Files.createDirectory(work.resolve("host"))));
        String setup = BootedMachine.installing(jetson, "/") + install + """
                printf '%s\\n' '[Service]' Type=oneshot 'ExecStart=cp /run/cdi/nvidia.json /run/seen' \\
                  '[Install]' WantedBy=multi-user.target >/etc/systemd/system/containerd.service
                echo CDIGEN_WAIT=0 >/etc/default/cdigen
                systemctl enable cdigen.service containerd.service
                """;
        try (BootedMachine machine = BootedMachine.boot(work, setup)) {
            assertEquals(machine.settled().sh("cdi generate"), machine.sh("cat /run/seen"));

            machine.sh("echo a >/opt/listed; echo 'lib, /opt/listed' >>" + Hosts.LISTS + "/drivers.csv");
            machine.await("grep -q /opt/listed " + SPEC);

            machine.settled().sh("rm /opt/listed; touch /run/cdigen.trigger");
            machine.await("! grep -q /opt/listed " + SPEC);

            String good = machine.settled().sh("cat " + SPEC);
            machine.sh("rm " + Hosts.ARM_LIB + "/nvidia/libcuda*; ldconfig");
            machine.await("systemctl -q is-failed cdigen.service");
            assertEquals(good, machine.sh("cat " + SPEC));
        }
    }

    @Test
    void makesLazyNodesWaitsForALateOneAndFollowsTheDaemonsSockets() throws Exception {
        FakeHost server = Hosts.debian(FakeHost.in(Files.createDirectory(work.resolve("host"))));
        String setup = BootedMachine.installing(server, "/srv/gpu") + install + """
                rm /srv/gpu/dev/nvidia-uvm /srv/gpu/dev/nvidia0
                mkdir -p /srv/gpu/run; mount --bind /run /srv/gpu/run
                for daemon in nvidia-fabricmanager nvidia-persistenced; do
                  printf '%s\\n' '[Service]' Type=oneshot RemainAfterExit=yes RuntimeDirectory=$daemon \\
                    "ExecStart=sh -c 'sleep 0.3; touch /run/$daemon/socket'" >/etc/systemd/system/$daemon.service
                done
                printf '%s\\n' '#!/bin/sh' 'echo "$@" >>/run/asked' 'mknod /srv/gpu/dev/nvidia-uvm c 1 5 || :' \\
                  >/usr/bin/nvidia-modprobe
                chmod +x /usr/bin/nvidia-modprobe
                echo "CDIGEN_OPTIONS=--root /srv/gpu --env 'A=b c'" >/etc/default/cdigen
                systemctl enable cdigen.service
                """;
        try (BootedMachine machine = BootedMachine.boot(work, setup)) {
            machine.await("[ -e /run/asked ]");
            assertEquals("-c0 -c255\n-c0 -u\n-m\n", machine.sh("sleep 2; [ ! -e " + SPEC + " ]; cat /run/asked"));

            machine.sh("mknod /srv/gpu/dev/nvidia0 c 1 5");

            assertEquals(machine.settled().sh("cdi generate --root /srv/gpu --env 'A=b c'"), machine.sh("cat " + SPEC));

            for (String daemon : List.of("nvidia-fabricmanager", "nvidia-persistenced")) {
                String mounted = "grep -q %s/socket %s".formatted(daemon, SPEC);
                machine.sh("systemctl show -p After cdigen | grep -q %1$s; systemctl start %1$s".formatted(daemon));
                machine.await(mounted);
                machine.settled().sh("systemctl stop " + daemon);
                machine.await("! " + mounted);
            }

            // A socket that comes once the run has read the host, as when its daemon restarts.
            machine.settled().sh("""
                    mkdir /etc/systemd/system/cdigen.service.d
                    printf '%s\\n' '[Service]' 'ExecStartPost=install -D /dev/null /run/nvidia-fabricmanager/socket' \\
                      >/etc/systemd/system/cdigen.service.d/late.conf
                    systemctl daemon-reload; systemctl start cdigen
                    """);
            machine.await("grep -q nvidia-fabricmanager/socket " + SPEC);
        }
    }

    @Test
    void daemonsFindTheNodesAndContainersFindTheSpec() throws Exception {
        FakeHost jetson = Hosts.jetsonOrin(FakeHost.in(Files.createDirectory(work.resolve("host"))));
        // Each unit stands in for one that podman or logind makes, and notes whether the spec is there.
        String setup = BootedMachine.installing(jetson, "/") + install + """
                mkdir -p /etc/containers/systemd/{apps,tuned.container.d,web-.container.d,build.d} /var/lib/systemd/linger /etc/systemd/system/multi-user.target.wants
                cd /etc/containers/systemd
                echo AddDevice=nvidia.com/gpu=all | tee apps/app.container >tuned.container.d/gpu.conf
                printf '%s\\n' ServiceName=renamed 'PodmanArgs=--gpus all' >named.container
                echo '#AddDevice=nvidia.com/gpu=all' >plain.container
                echo Yaml=pod.yaml >pod.kube
                echo 'PodmanArgs=--device nvidia.com/gpu=0' | tee group.pod web-.container.d/gpu.conf >build.d/gpu.conf
                echo '[Unit]' | tee web-app.container other.pod >image.build
                echo alice:x:1234:1234::/:/bin/sh >>/etc/passwd; touch /var/lib/systemd/linger/alice
                cd /etc/systemd/system
                rm -rf /lib/systemd/system/user@*
                for unit in app tuned renamed plain pod group-pod other-pod web-app image-build script user@1234 user@999; do
                  printf '%s\\n' '[Service]' Type=oneshot "ExecStart=-cp /run/cdi/nvidia.json /run/seen-$unit" >$unit.service
                  ln -s ../$unit.service multi-user.target.wants
                done
                echo 'ExecStart=sh -c "cd /; true podman run --device nvidia.com/gpu=0"' >>script.service
                printf '%s\\n' '[Unit]' 'ConditionPathExistsGlob=/dev/nvidiac*' Documentation=https://docs.nvidia.com/ \\
                  '[Service]' Type=oneshot 'ExecStart=touch /run/persistent' >nvidia-persistenced.service
                ln -s ../nvidia-persistenced.service multi-user.target.wants
                printf '%s\\n' '#!/bin/sh' 'sleep 0.5; mknod /dev/nvidiactl c 1 5' >/usr/bin/nvidia-modprobe
                chmod +x /usr/bin/nvidia-modprobe
                systemd-tmpfiles --create cdigen.conf; [ -d /run/cdi ]
                systemctl enable cdigen.service
                """;
        try (BootedMachine machine = BootedMachine.boot(work, setup)) {
            assertEquals(
                    "persistent seen-app seen-group-pod seen-image-build seen-pod seen-renamed seen-script seen-tuned"
                            + " seen-user@1234 seen-web-app\n",
                    machine.settled().sh("cd /run; echo persistent* seen-*"));
        }
    }

    @Test
    void lateNodesAndEachChangeOfMigLayoutCauseARefresh() throws Exception {
        // A file system in memory stands in for the driver's part of /proc, and the service only counts its runs.
        String setup = install + """
                mount -t tmpfs tmpfs /proc/driver
                printf '%s\\n' '#!/bin/sh' 'cat /run/mode' >/usr/bin/nvidia-smi
                rm /usr/bin/cdi; printf '%s\\n' '#!/bin/sh' '[ $1 != generate ] || touch /run/refreshed' >/usr/bin/cdi
                chmod +x /usr/bin/nvidia-smi /usr/bin/cdi
                systemctl enable cdigen.service
                """;
        String instance = "/proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0";
        try (BootedMachine machine = BootedMachine.boot(work, setup)) {
            for (String change : List.of(
                    "mknod /dev/nvidia-modeset c 1 5",
                    "mkdir /dev/infiniband; mknod /dev/infiniband/uverbs0 c 1 5",
                    "mkdir /tmp/nvidia-mps",
                    "echo Enabled >/run/mode; mkdir -p " + instance,
                    "rmdir %1$s; mkdir %1$s".formatted(instance),
                    "rmdir " + instance,
                    "echo Disabled >/run/mode")) {
                machine.settled().sh("rm /run/refreshed; " + change);
                machine.await("[ -e /run/refreshed ]");
            }
            machine.settled().sh("rm /run/refreshed; sleep 7; [ ! -e /run/refreshed ]; systemctl stop cdigen.path");
            machine.await("! systemctl -q is-active cdigen-poll");
        }
    }

    @Test
    void udevLeavesTheTriggerForTheDriversEventsOnly() throws Exception {
        Path udevadm = Files.copy(Project.TOOLS.resolve("udev/bin/udevadm"), work.resolve("udevadm"));
        try (BootedMachine machine = BootedMachine.boot(work, "rm -rf /lib/udev/rules.d /etc/udev\n" + install)) {
            String triggering = machine.sh("""
                    unshare --mount sh -eu <<'END'
                    mount -t tmpfs tmpfs /sys; cd /sys
                    mkdir -p module/nvgpu module/nvidia_uvm module/nvidia module/ext4 devices/gpu devices/card0
                    touch devices/gpu/uevent devices/card0/uevent
                    ln -s ../../bus/pci devices/gpu/subsystem; ln -s ../../bus/pci/drivers/nvidia devices/gpu/driver
                    ln -s ../../class/drm devices/card0/subsystem
                    for device in module/* devices/*; do for action in add bind remove; do
                      if SYSTEMD_DEVICE_VERIFY_SYSFS=0 %s test -a $action /sys/$device 2>&1 |
                        grep -q "run: '/bin/touch /run/cdigen.trigger'"; then echo $action $device; fi
                    done; done
                    END
                    """.formatted(udevadm));

            assertEquals("add module/nvgpu\nadd module/nvidia_uvm\nadd devices/card0\nbind devices/gpu\n", triggering);
        }
    }
}
