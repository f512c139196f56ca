package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Podman;
import dev.cdigen.testing.PrivateRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real runc and crun run the hook, with each way of mapping users. */
class RuntimesIT {
    private static final int USER = 4321;

    /** Arguments: the work directory, the runtime, who starts it, and who owns the image. */
    private static final String SCRIPT = """
            work=$1 runtime=$2 starter=$3 owner=$4
            """ + PrivateRoot.BUILD + """
            cp -a "$work/files" root/run/test
            """ + PrivateRoot.ENTER + """
            if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
            cd /run/test
            mkdir -p upper state rootfs runtime
            mknod -m 666 nvidia0 c 1 5
            chown -R "$owner:$owner" image upper rootfs
            chown -R "$starter:$starter" bundle runtime
            chmod 700 bundle
            mount -t overlay overlay -o lowerdir=image,upperdir=upper,workdir=state rootfs
            exec setpriv --reuid "$starter" --regid "$starter" --clear-groups \\
              "$runtime" --root /run/test/runtime run --bundle bundle "cdigen-hook-$RANDOM"
            """;

    private static final String CONFIG = """
            {"ociVersion": "1.0.2", "root": {"path": "/run/test/rootfs", "readonly": %1$s},
             "process": {"cwd": "/", "user": {"uid": 0, "gid": 0}, "env": ["PATH=/bin"], "args": ["sh", "/report"]},
             "mounts": [
               {"destination": "/proc", "type": "proc", "source": "proc"},
               {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"},
               {"destination": "/dev/nvidia0", "type": "bind", "source": "/run/test/nvidia0", "options": ["bind"]},
               {"destination": "%2$s", "type": "bind", "source": "/run/test/driver", "options": ["bind"]}],
             "hooks": {"createContainer": [{"path": "/run/test/hook", "args":
               ["hook", "--libraries", "%2$s", "--link", "%2$s/libcuda.so.1", "/usr/lib/libcuda.so.1", "--limit-gpus"]}]},
             "linux": {%3$s "namespaces": [%4$s {"type": "mount"}, {"type": "pid"}]}}
            """;

    private static final String MAPPINGS = """
            "uidMappings": [{"containerID": 0, "hostID": %1$d, "size": %2$d}],
            "gidMappings": [{"containerID": 0, "hostID": %1$d, "size": %2$d}],
            """;

    private static final String REPORT = """
            ldconfig -p | busybox grep libcuda
            cat /usr/lib/libcuda.so.1
            busybox grep -o '0x[0-9]*' /etc/nvidia/*/*
            busybox touch /file 2>&1 && echo writable
            test ! -e /dev/cdigen-hook.log || cat /dev/cdigen-hook.log
            """;

    @ParameterizedTest(name = "{0}, started by {1}, {2} users mapped, read-only: {3}")
    @CsvSource({
        "runc, root, 0, false",
        "runc, root, 0, true",
        "runc, root, 65536, false",
        "runc, user, 1, false",
        "runc, user, 1, true",
        "crun, root, 0, false",
        "crun, root, 0, true",
        "crun, user, 1, false",
        "crun, user, 1, true"
    })
    void doesEveryJob(String runtime, String starter, int users, boolean readOnly, @TempDir Path work)
            throws IOException {
        boolean mapped = users > 0;
        String config = CONFIG.formatted(
                readOnly, DRIVER, mapped ? MAPPINGS.formatted(USER, users) : "", mapped ? "{\"type\": \"user\"}," : "");
        Files.createDirectory(work.resolve("view"));
        FakeHost files = FakeHost.in(Files.createDirectory(work.resolve("files")))
                .file("/hook", Bundle.shipped("x86_64"), "rwxr-xr-x")
                .file("/driver/libcuda.so.1", "the host's\n")
                .file("/bundle/config.json", config)
                .file("/image/report", REPORT)
                .file("/image/bin/ldconfig", Files.readAllBytes(Path.of("/sbin/ldconfig")), "rwxr-xr-x");
        Podman.busybox(files.root().resolve("image"));

        Exec run = Exec.run(
                "unshare",
                "--mount",
                "--pid",
                "--fork",
                "--kill-child",
                "bash",
                "-euo",
                "pipefail",
                "-c",
                SCRIPT,
                "engine",
                work,
                runtime,
                starter.equals("root") ? 0 : USER,
                mapped ? USER : 0);

        assertEquals(
                "\t" + entry(DRIVER, "libcuda.so.1") + "\nthe host's\n0x20\n"
                        + (readOnly ? "touch: /file: Read-only file system\n" : "writable\n"),
                run.requireSuccess());
    }
}
