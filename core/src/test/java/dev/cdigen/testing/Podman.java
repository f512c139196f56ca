package dev.cdigen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Real podman, on a throwaway view of this machine. Each run has its own mount and PID namespaces, whose root is an
 * overlay in memory with empty CDI directories, so nothing that a test or podman writes reaches the machine. Needs root.
 */
public final class Podman {
    /** Arguments: the work directory, then podman's. It is real files that win, or podman would lose its libc. */
    private static final String SCRIPT = """
            work=$1; shift
            """ + PrivateRoot.BUILD + """
            while IFS= read -r shared; do
              mkdir -p "root$shared"
              mount --bind "$shared" "root$shared"
            done <"$work/shared"
            """ + PrivateRoot.ENTER + """
            # crun refuses to run where both versions of cgroups are mounted.
            if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
            rm -rf /etc/cdi
            . "$work/setup"
            exec ${become:-} podman --root /run/podman/storage --runroot /run/podman/state --tmpdir /run/podman/tmp \\
              --storage-driver vfs \\
              --cgroup-manager cgroupfs --events-backend none "$@"
            """;

    /** Makes a user, who can reach the test's files and owns a copy of the image at {@code $rootfs}, as after a pull. */
    private static final String ROOTLESS = """
            echo guest:x:4000:4000::/run/podman:/bin/sh >>/etc/passwd
            echo guest:200000:65536 | tee /etc/subuid >/etc/subgid
            chmod 1777 /dev/shm
            while IFS= read -r path; do
              while path=$(dirname "$path"); [ "$path" != / ]; do chmod o+x "$path"; done
            done <"$work/shared"
            mkdir /run/podman
            cp -a "$rootfs" /run/podman/image
            chown -hR 4000:4000 /run/podman
            mount --bind /run/podman/image "$rootfs"
            mount --make-shared /
            export HOME=/run/podman XDG_RUNTIME_DIR=/run/podman USER=guest
            become='setpriv --reuid 4000 --regid 4000 --clear-groups'
            """;

    private static final String DRIVER_NAMES =
            "-regextype awk -regex '.*/(lib(cuda|nv|GLX_)|nvidia-)[^/]*' ! -path '*/proc/*'";

    private final Path work;
    private final Set<Path> shared = new LinkedHashSet<>();
    private final List<String> setup = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private String runtime = "runc";
    private boolean rootless;
    private boolean keepsWrites;

    private Podman(Path work) {
        this.work = work;
        shared.add(work);
    }

    /** Starts with runc and no specs. Its own few files go in a new directory below {@code scratch}. */
    public static Podman in(Path scratch) throws IOException {
        Path work = Files.createTempDirectory(scratch, "podman");
        Files.createDirectory(work.resolve("view"));
        return new Podman(work);
    }

    /** Makes a root file system in {@code directory} with a static {@code /bin/sh} and a few common programs. */
    public static Path busybox(Path directory) throws IOException {
        Path bin = Files.createDirectories(directory.resolve("bin"));
        Files.copy(Path.of("/bin/busybox"), bin.resolve("busybox"), StandardCopyOption.COPY_ATTRIBUTES);
        for (String program : List.of("sh", "true", "env", "cat", "ls", "echo", "id", "stat", "test", "readlink")) {
            Files.createSymbolicLink(bin.resolve(program), Path.of("busybox"));
        }
        return directory;
    }

    /** Chooses {@code runc} or {@code crun}. */
    public Podman runtime(String name) {
        runtime = name;
        return this;
    }

    /** Runs podman as a user without privileges, who has a range of IDs to map. */
    public Podman rootless() {
        rootless = true;
        return this;
    }

    /** Makes the root the container's own layer, as a stopped container or a committed image has it. */
    public Podman keepingWrites() {
        keepsWrites = true;
        return this;
    }

    /** Adds options of {@code podman run}, such as {@code --read-only}. */
    public Podman options(String... added) {
        Collections.addAll(options, added);
        return this;
    }

    /** Puts a file where podman sees it, such as a spec in {@code /etc/cdi} or {@code /var/run/cdi}. */
    public Podman file(String path, String text) throws IOException {
        return file(path, text.getBytes(UTF_8));
    }

    public Podman file(String path, byte[] content) throws IOException {
        return copy(Files.write(Files.createTempFile(work, "file", ""), content), path, "644");
    }

    /** Puts a copy of a program, such as a hook, where podman sees it. */
    public Podman program(String path, Path source) {
        shared.add(source.toAbsolutePath().getParent());
        return copy(source.toAbsolutePath(), path, "755");
    }

    private Podman copy(Path source, String path, String mode) {
        setup.add("install -D -m " + mode + " " + quoted(source) + " " + quoted(path));
        return this;
    }

    /**
     * Gives a host made by {@link FakeHost#in} its paths for real. Where this machine has a file of the same name, only
     * a driver's file replaces it. Each device node becomes one that reads like {@code /dev/zero}; a socket stays an empty file.
     */
    public Podman host(FakeHost host) {
        shared.add(host.root());
        setup.add("find " + quoted(host.root()) + " ! -type d " + DRIVER_NAMES + " -printf '/%P\\0' | xargs -0 rm -f");
        setup.add("tar -C " + quoted(host.root()) + " --exclude=./proc --exclude=./sys -c ."
                + " | tar -C / -x --keep-directory-symlink --skip-old-files");
        host.specialFiles().forEach((path, status) -> {
            if (status.isDevice()) {
                setup.add("rm %1$s; mknod -m %2$o %1$s c 1 5".formatted(quoted(path), status.mode()));
                setup.add("chgrp " + status.gid() + " " + quoted(path));
            }
        });
        return this;
    }

    /** Runs a command with one CDI device, or with none if {@code device} is empty. Writes to the root are dropped. */
    public Exec run(Path rootfs, String device, String... command) throws IOException {
        shared.add(rootfs);
        if (rootless) {
            Collections.addAll(setup, "rootfs=" + quoted(rootfs), ROOTLESS);
        }
        Files.write(work.resolve("shared"), shared.stream().map(Path::toString).toList());
        Files.write(work.resolve("setup"), setup);
        List<Object> line = new ArrayList<>(List.of("unshare", "--mount", "--pid", "--fork", "--kill-child"));
        Collections.addAll(line, "bash", "-euo", "pipefail", "-c", SCRIPT, "podman", work, "--runtime", runtime);
        // Podman's default limits are above what some machines let root set.
        Collections.addAll(line, "run", "--rm", "--network=none", "--ulimit=nofile=1024", "--ulimit=nproc=4096");
        line.addAll(options);
        if (!device.isEmpty()) {
            line.add("--device=" + device);
        }
        Collections.addAll(line, "--rootfs", rootfs + (keepsWrites ? "" : ":O"));
        Collections.addAll(line, (Object[]) command);
        return Exec.run(line.toArray());
    }

    private static String quoted(Object text) {
        return "'" + text.toString().replace("'", "'\\''") + "'";
    }
}
