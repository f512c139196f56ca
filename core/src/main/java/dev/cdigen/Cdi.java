package dev.cdigen;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.doctor.Doctor;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.discover.SnapshotMaker;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.kubernetes.BundleOptions;
import dev.cdigen.kubernetes.DevicePlugin;
import dev.cdigen.kubernetes.NodeBundle;
import dev.cdigen.kubernetes.RuntimeClass;
import dev.cdigen.linker.Image;
import dev.cdigen.linker.Linker;
import dev.cdigen.linker.Prediction;
import dev.cdigen.registry.Registry;
import dev.cdigen.setup.Setup;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The way in. Every job starts here, most of them with a {@link Host}.
 *
 * <pre>{@code
 * Generated result = Cdi.generate(Host.local(), GenerateOptions.defaults());
 * result.planWrite(Path.of("nvidia.json")).apply();
 * }</pre>
 *
 * <p>Nothing in the library prints, exits or reads the environment, and all of its values but builders can be shared
 * between threads. Bad input throws {@link CdiException}, whose findings say where, what, and what to do.
 */
public final class Cdi {
    private Cdi() {}

    /** Returns the host's whole set-up, to make, refresh or undo. */
    public static Setup setup(Host host) {
        return Setup.on(host);
    }

    /**
     * Makes a spec for {@code host}. The same host and options give the same spec.
     *
     * @throws CdiException if an option or a list is wrong, or the spec would be incomplete;
     *     {@link CdiException#isTemporary} says whether the driver is only not ready yet
     */
    public static Generated generate(Host host, GenerateOptions options) throws IOException {
        Machine machine = Machine.of(host);
        return new Generated(machine, HostSpec.make(machine, options));
    }

    /**
     * Records what {@link #generate} reads from {@code host}, so that it can run elsewhere with no GPU and no root.
     *
     * @throws CdiException if the driver is absent or not ready, or a list is wrong, so that no snapshot is half-made
     */
    public static Scanned scan(Host host, DiscoverOptions options) throws IOException {
        SnapshotMaker maker = new SnapshotMaker(host, options);
        List<Finding> findings = maker.scan();
        return new Scanned(maker.text(), findings);
    }

    /** Returns the host's doctor, which says why a container does not get its GPU. */
    public static Doctor doctor(Host host) {
        return Doctor.on(host);
    }

    /** Returns the host's containerd, whose config can be edited, restored and explained. */
    public static Containerd containerd(Host host) {
        return Containerd.on(host);
    }

    /**
     * Returns an engine such as {@code docker} or {@code podman@alice:5.4.0}, to show, configure or restore.
     *
     * @throws CdiException if {@code name} is no engine's
     */
    public static ContainerEngine engine(Host host, String name) {
        return ContainerEngine.named(host, name);
    }

    /** Returns the engines that run the host's containers. */
    public static List<ContainerEngine> engines(Host host) throws IOException {
        return ContainerEngine.find(host);
    }

    /** Reads the host's usual spec directories, to list their devices or to apply some to an OCI config. */
    public static Registry registry(Host host) {
        return Registry.read(host);
    }

    /** Reads these spec directories of the host, of which a later one wins. */
    public static Registry registry(Host host, List<String> specDirectories) {
        return Registry.read(host, specDirectories);
    }

    /** Returns the problems of any generator's spec file; none is an error if engines accept it. */
    public static List<Finding> validate(Path file) throws IOException {
        return Spec.validate(file);
    }

    /** Predicts what a spec, which findings call {@code location}, does to an image's libraries. */
    public static Prediction predict(Host host, Spec spec, String location, Image image) throws IOException {
        return Linker.predict(host, spec, location, image);
    }

    /** Returns the GPUs that a device plugin should offer a kubelet, each to as many pods as {@code replicas}. */
    public static GpuOffer offer(Host host, GpuOffer.Engine engine, int replicas) throws IOException {
        return GpuOffer.read(host, engine, replicas);
    }

    /** Collects the host's driver for a kind node. This alone needs {@code commons-compress} on the class path. */
    public static NodeBundle bundle(Host host, BundleOptions options) throws IOException {
        return NodeBundle.collect(host, options);
    }

    /** Returns the RuntimeClass by which pods select a containerd handler, such as {@code nvidia}. */
    public static RuntimeClass runtimeClass(String handler) {
        return RuntimeClass.forHandler(handler);
    }

    /** Returns the DaemonSet of NVIDIA's device plugin, for nodes with discrete GPUs. */
    public static DevicePlugin nvidiaPlugin() {
        return DevicePlugin.forDiscreteGpus();
    }

    /** Returns the DaemonSet of NVIDIA's device plugin, for Jetsons. */
    public static DevicePlugin nvidiaPluginForJetson() {
        return DevicePlugin.forJetson();
    }
}
