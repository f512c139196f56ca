package dev.cdigen.hook;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuVisibilityIT {
    static final String PROFILE = "/etc/nvidia/nvidia-application-profiles-rc.d/10-container.conf";

    /** The container's {@code /proc} passes new mounts on to the host's, as a shared volume does. */
    private static final String DRIVER_SETTINGS = """
            mount -t tmpfs tmpfs $host/proc/driver
            mkdir $host/proc/driver/nvidia proc
            printf 'ResmanDebugLevel: 1\\nModifyDeviceFiles: 1\\nDeviceFileUID: 0\\n' >$host/proc/driver/nvidia/params
            mount --make-rshared $host/proc
            mount --rbind $host/proc proc
            """;

    @TempDir
    Path scratch;

    @Test
    void theProfileHasABitForEachGpuNodeThatTheContainerGot() throws IOException {
        Bundle bundle = new Bundle(scratch).before("""
                mknod $host/dev/nvidia0 c 195 0
                mknod $host/dev/nvidia4 c 195 4
                touch dev/nvidia4; mount --bind $host/dev/nvidia4 dev/nvidia4
                mknod dev/nvidia0 c 195 1
                mknod dev/nvidia63 c 195 63
                mknod dev/nvidia258 c 195 258
                mknod dev/nvidia-uvm c 508 3
                mknod dev/nvidia5x c 195 5
                touch dev/nvidia6
                """);
        bundle.image().file(PROFILE, "from the container that this image was made of");

        String profile = bundle.after("cat ." + PROFILE).runCleanly("--limit-gpus");

        assertEquals("""
                {"profiles":[{"name":"_container_","settings":["EGLVisibleDGPUDevices",0x8000000000000012]}],\
                "rules":[{"pattern":[],"profile":"_container_"}]}
                """, profile);
        assertEquals("", bundle.text(PROFILE), "what a committed image keeps");
    }

    @Test
    void thereIsNoProfileWithoutAGpuOrWithoutTheOption() throws IOException {
        Bundle bundle = new Bundle(scratch);

        bundle.before("mknod dev/nvidiactl c 195 255").runCleanly("--limit-gpus");
        bundle.before("mknod dev/nvidia0 c 195 0").runCleanly();

        assertFalse(Files.exists(bundle.path("/etc/nvidia")));
    }

    @Test
    void theContainerAloneIsToldToMakeNoDeviceNodes() throws IOException {
        String seen = new Bundle(scratch)
                .before(DRIVER_SETTINGS)
                .after("cat proc/driver/nvidia/params; grep Modify $host/proc/driver/nvidia/params; ls -A dev")
                .runCleanly("--keep-device-nodes");

        assertEquals("ResmanDebugLevel: 1\nModifyDeviceFiles: 0\nDeviceFileUID: 0\nModifyDeviceFiles: 1\n", seen);
    }

    @Test
    void aContainerWithTheHostsDevGetsAProfileToo() throws IOException {
        String profile = new Bundle(scratch)
                .before("mknod $host/dev/nvidia1 c 195 1; mount --bind $host/dev dev")
                .after("cat ." + PROFILE)
                .runCleanly("--limit-gpus");

        assertTrue(profile.contains(",0x2]"), profile);
    }
}
