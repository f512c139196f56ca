package dev.cdigen.linker;

import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.util.List;
import java.util.stream.Stream;

/** Writes a spec by hand, as other generators would. */
final class Sketch {
    private final ContainerEdits.Builder edits = ContainerEdits.builder();

    /** Starts from a spec's common edits. */
    static Sketch from(Spec spec) {
        Sketch sketch = new Sketch();
        spec.edits().env().forEach(sketch.edits::addEnv);
        spec.edits().mounts().forEach(sketch.edits::addMount);
        spec.edits().hooks().forEach(sketch.edits::addHook);
        return sketch;
    }

    /** Returns the shape that crashes on NixOS: the driver, the glibc of its programs, and the cache hook. */
    static Sketch unsafe(String driver, String glibc, String ldconfig) {
        return new Sketch()
                .mount(driver)
                .mount(glibc + "/lib")
                .hook("update-ldcache", "--ldconfig-path", ldconfig, "--folder", driver + "/lib");
    }

    Sketch mount(String path) {
        return mount(path, path);
    }

    Sketch mount(String hostPath, String containerPath) {
        edits.addMount(Mount.of(hostPath, containerPath, List.of("ro", "nosuid", "nodev", "bind")));
        return this;
    }

    Sketch node(String path) {
        edits.addDeviceNode(DeviceNode.builder(path).build());
        return this;
    }

    Sketch hook(String... arguments) {
        return hookAt(LiveHost.HOOK, arguments);
    }

    Sketch hookAt(String program, String... arguments) {
        List<String> args = Stream.concat(Stream.of("nvidia-cdi-hook"), Stream.of(arguments))
                .toList();
        edits.addHook(Hook.of("createContainer", program, args, List.of("NVIDIA_CTK_DEBUG=false")));
        return this;
    }

    Sketch env(String entry) {
        edits.addEnv(entry);
        return this;
    }

    Spec spec() {
        ContainerEdits node = ContainerEdits.builder()
                .addDeviceNode(DeviceNode.builder(LiveHost.NODE).build())
                .build();
        return Spec.builder("nvidia.com/gpu")
                .addDevice(Device.of("all", node))
                .edits(edits.build())
                .build();
    }
}
