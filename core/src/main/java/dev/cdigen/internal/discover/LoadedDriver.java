package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.GpuReport;
import java.io.IOException;
import java.util.Optional;

/** Asks the kernel driver for its version and its GPUs: through {@code /proc} if that is enough, else by {@code nvidia-smi}. */
final class LoadedDriver {
    private LoadedDriver() {}

    static boolean exists(HostView host) throws IOException {
        return !ProcDriver.version(host.roots().host()).isEmpty()
                || host.node("/dev/nvidiactl").isPresent();
    }

    /** Returns the version alone, for which {@code /proc} is enough even with MIG. */
    static String version(HostView host, DriverInstallation installation) throws IOException {
        String version = ProcDriver.version(host.roots().host());
        return version.isEmpty() ? report(host, installation).driverVersion() : version;
    }

    /** Returns what the driver says, and refuses if it is absent or not loaded. */
    static GpuReport report(HostView host, DriverInstallation installation) throws IOException {
        Roots roots = host.roots();
        GpuReport proc = ProcDriver.read(roots.host());
        boolean mig = ProcDriver.showsMig(roots.host());
        // nvidia-smi loads the driver if it can, which a command that only reads must not cause.
        boolean ask = exists(host) && (mig || !isComplete(host, proc));
        Optional<GpuReport> asked = roots.machine().nvidiaSmi(ask ? installation.nvidiaSmi() : Optional.empty());
        if (asked.isPresent()) {
            return asked.get();
        }
        if (mig) {
            throw Code.NVIDIA_SMI_NEEDED.refusal(
                    "/proc/driver/nvidia/capabilities",
                    "there are MIG devices, and only nvidia-smi knows their indices and UUIDs",
                    "name it with " + Option.NVIDIA_SMI.mention());
        }
        if (!proc.driverVersion().isEmpty()) {
            return proc;
        }
        if (installation.exists()) {
            throw Code.DRIVER_NOT_READY.refusal(
                    "/proc/driver/nvidia/version",
                    "the driver is installed, but its kernel module is not loaded",
                    "load it as root with `nvidia-modprobe -c0 -u` or `modprobe nvidia`, or wait for it with "
                            + Option.WAIT_TIMEOUT.with("30s"));
        }
        throw Code.DRIVER_MISSING.refusal(
                roots.inDriver("/"),
                "no NVIDIA driver is here: no kernel module is loaded, and no library directory has libcuda",
                "install the driver, say where it is with " + Option.DRIVER_ROOT.mention()
                        + ", or read another host with " + Option.SNAPSHOT.mention());
    }

    /**
     * Returns whether {@code /proc} describes the GPUs well enough. In a container it also lists GPUs that have no node
     * there.
     */
    private static boolean isComplete(HostView host, GpuReport proc) throws IOException {
        int withNode = 0;
        for (GpuReport.Card card : proc.gpus()) {
            if (card.uuid().isEmpty() || card.minor() < 0) {
                return false;
            }
            withNode += host.node("/dev/nvidia" + card.minor()).isPresent() ? 1 : 0;
        }
        return !proc.driverVersion().isEmpty()
                && !proc.gpus().isEmpty()
                && (withNode == 0 || withNode == proc.gpus().size());
    }
}
