package dev.cdigen.internal.plugin;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.GeneratedConfigs;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.engine.CdiReleases;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Optional;

/** Finds the GPU devices that a running engine would give to a pod, and reports why if there is none. */
final class EngineDevices {
    private final GpuOffer.Engine engine;
    private final String label;
    private final Findings findings;

    EngineDevices(GpuOffer.Engine engine, Findings findings) {
        this.engine = engine;
        this.label = engine.name() + " " + engine.version();
        this.findings = findings;
    }

    List<Definition> read(Machine machine) {
        List<String> directories = specDirectories();
        if (directories.isEmpty()) {
            return List.of();
        }
        Catalog catalog = Catalog.read(machine, Lists.map(directories, HostPath.ROOT::append));
        findings.addAll(catalog.findings());
        List<Definition> devices = Lists.filter(
                catalog.devices().values(), device -> device.spec().kind().equals(GpuResource.NAME));
        if (devices.isEmpty()) {
            HostPath file = HostPath.ROOT.append(directories.get(0)).append("nvidia.json");
            findings.add(Code.SPEC_MISSING.at(
                    String.join(", ", directories),
                    "no spec that " + engine.name() + " reads defines " + GpuResource.NAME,
                    "write one"
                            + Advice.asRoot(Job.GENERATE.with(Option.OUTPUT.with(HostFiles.asOutput(machine, file))))));
        }
        return Lists.filter(devices, this::isReadable);
    }

    private boolean isReadable(Definition device) {
        CdiReleases releases =
                EngineName.parse(engine.name(), Option.ENGINE).engine().facts().cdiReleases();
        CdiVersion version = device.spec().version();
        Optional<CdiVersion> tooOld = ReleaseNumber.parse(engine.version())
                .flatMap(releases::newestReadBy)
                .filter(newest -> newest.compareTo(version) < 0);
        tooOld.ifPresent(newest -> findings.add(Code.SPEC_VERSION.at(
                device.file().name(),
                label + " drops this spec of CDI " + version,
                "write it again with " + Option.MAX_VERSION.with(newest))));
        return tooOld.isEmpty();
    }

    private List<String> specDirectories() {
        return switch (engine.name()) {
            case "containerd" -> containerdDirectories();
            case "cri-o" -> Catalog.DEFAULT_DIRECTORIES;
            default -> none(Code.UNSUPPORTED, "it is not known to apply CDI devices", "use containerd or CRI-O");
        };
    }

    private List<String> containerdDirectories() {
        try {
            JsonObject config = new JsonObject(Json.parse(engine.config()));
            if (!config.has("cdiSpecDirs")) {
                return none(Code.CONTAINERD_CDI_UNAVAILABLE, "it has no CDI", "upgrade to containerd 1.7 or later");
            }
            // containerd has deprecated enable_cdi. A release without the key always has CDI on.
            boolean off = config.has("enableCDI") && !config.isNull("enableCDI") && !config.flag("enableCDI");
            if (off
                    || config.isNull("cdiSpecDirs")
                    || config.texts("cdiSpecDirs").isEmpty()) {
                return none(
                        Code.CONTAINERD_CDI_OFF,
                        "it runs with CDI off, and would start a pod without its GPU",
                        GeneratedConfigs.howToEnableCdi(config.text("containerdEndpoint")));
            }
            return config.texts("cdiSpecDirs");
        } catch (SyntaxException e) {
            return none(Code.UNSUPPORTED, "its settings cannot be read: " + e.getMessage(), "upgrade cdigen");
        }
    }

    private List<String> none(Code code, String message, String fix) {
        findings.add(code.at(label, message, fix));
        return List.of();
    }
}
