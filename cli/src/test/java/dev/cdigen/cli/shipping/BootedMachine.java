package dev.cdigen.cli.shipping;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.PrivateRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A throwaway copy of this machine with a real systemd as its first process and none of the machine's services. It has
 * its own namespaces, a root that is an overlay in memory, and no way to change the kernel's settings. Needs root.
 */
final class BootedMachine implements AutoCloseable {
    /** Makes a control group below our own for systemd to take as its root, and removes it afterwards. */
    private static final String OUTSIDE = """
            own=$(findmnt -n -f -t cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)
            group=$(mktemp -d "$own/cdigen-test.XXXXXX")
            trap 'find "$group" -depth -type d -delete' EXIT
            sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" \\
              unshare --mount --pid --net --ipc --uts --cgroup --fork --kill-child bash -euc "$1" inside "$2"
            """;

    private static final String INSIDE = """
            work=$1
            mount -t tmpfs tmpfs "$work/view"
            cd "$work/view"
            mkdir upper state root
            mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=state root
            mount -t proc proc root/proc
            mount --bind -o ro root/proc/sys root/proc/sys
            mount -t sysfs -o ro sysfs root/sys
            mount -t cgroup2 cgroup2 root/sys/fs/cgroup
            for directory in run dev tmp; do mount -t tmpfs -o mode=755 tmpfs root/$directory; done
            cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd root/dev
            mkdir -p root/.old "root$work"
            mount --bind "$work" "root$work"
            """ + PrivateRoot.ENTER + """
            chmod 1777 /tmp
            rm -rf /etc/cdi /etc/containerd /etc/fstab /etc/systemd/system/* /lib/systemd/system/*.wants \\
              /lib/systemd/system-generators /etc/dpkg/dpkg.cfg.d/* /var/lib/man-db/auto-update
            for target in sysinit basic multi-user; do echo '[Unit]' >/etc/systemd/system/$target.target; done
            . "$work/setup"
            exec env -i container=test setpriv --bounding-set -sys_module,-sys_time,-sys_boot,-sys_rawio \\
              /lib/systemd/systemd --unit=multi-user.target
            """;

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Process outside;
    private final ProcessHandle init;

    private BootedMachine(Process outside, ProcessHandle init) {
        this.outside = outside;
        this.init = init;
    }

    /** Runs {@code setup} in the copy and boots it. Only {@code work} is shared, under the same path. */
    static BootedMachine boot(Path work, String setup) throws IOException, InterruptedException {
        Files.createDirectories(work.resolve("view"));
        Files.writeString(work.resolve("setup"), setup);
        Path log = work.resolve("boot.log");
        Process outside = new ProcessBuilder("bash", "-euc", OUTSIDE, "outside", INSIDE, work.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (outside.isAlive() && System.nanoTime() < deadline) {
            Optional<ProcessHandle> init = outside.children()
                    .flatMap(ProcessHandle::children)
                    .filter(process -> process.info().command().orElse("").endsWith("/systemd"))
                    .findFirst();
            if (init.isPresent()) {
                return new BootedMachine(outside, init.get());
            }
            Thread.sleep(100);
        }
        outside.descendants().forEach(ProcessHandle::destroyForcibly);
        throw new AssertionError("systemd did not start: " + Files.readString(log));
    }

    /** Returns a Jetson whose driver is built for this processor, since the doctor checks that its hook could run. */
    static FakeHost jetson(Path directory) throws IOException {
        return FakeHost.in(Imitations.jetson(directory, "540.4.0"))
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.0\n");
    }

    /** Returns shell commands that put a host made by {@link FakeHost#in} below {@code root}, with real nodes. */
    static String installing(FakeHost host, String root) {
        StringBuilder script = new StringBuilder("mkdir -p %2$s; tar -C '%1$s' -c . | tar -C %2$s -x %3$s\n"
                .formatted(host.root(), root, "--keep-directory-symlink --skip-old-files"));
        host.specialFiles()
                .forEach((path, status) -> script.append(
                        "rm %1$s; mknod %1$s c 1 5; chgrp %2$d %1$s\n".formatted(root + path, status.gid())));
        return script.toString();
    }

    Exec run(String script) throws IOException {
        String path = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin";
        return Exec.run(
                "nsenter",
                "-t",
                init.pid(),
                "-a",
                "env",
                "-i",
                path,
                "HOME=/root",
                "LC_ALL=C.UTF-8",
                "bash",
                "-euc",
                script);
    }

    /** Returns what {@code script} prints, and fails the test unless it succeeds. */
    String sh(String script) throws IOException {
        return run(script).requireSuccess();
    }

    /** Waits until {@code condition}, a shell command, succeeds. */
    void await(String condition) throws IOException {
        sh("until %s; do [ $SECONDS -lt %d ] || { systemctl status 'cdigen*'; exit 1; }; sleep 0.1; done"
                .formatted(condition, PATIENCE.toSeconds()));
    }

    /** Waits until the boot, and whatever else systemd has begun, is over. */
    BootedMachine settled() throws IOException {
        await("systemctl -q is-active multi-user.target && [ -z \"$(systemctl list-jobs --no-legend)\" ]");
        return this;
    }

    @Override
    public void close() {
        init.destroyForcibly();
        outside.onExit().join();
    }
}
