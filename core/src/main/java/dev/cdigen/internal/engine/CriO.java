package dev.cdigen.internal.engine;

import dev.cdigen.containerd.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** CRI-O, which always has CDI on. */
final class CriO implements Engine {
    private static final HostPath CONFIG = HostPath.of("/etc/crio/crio.conf");

    /** The default runtimes that are built in: runc or crun, by release, which is also what no name means. */
    private static final List<String> NEED_NO_TABLE = List.of("", "crun", "runc");

    @Override
    public String name() {
        return "cri-o";
    }

    @Override
    public Optional<HostPath> program(VisibleHost host) throws IOException {
        return ProgramPath.USUAL.find("crio", host);
    }

    @Override
    public List<String> packages() {
        return List.of("cri-o");
    }

    @Override
    public CdiReleases cdiReleases() {
        return CdiReleases.from("1.24.0", CdiVersion.V0_3_0)
                .then("1.25.0", CdiVersion.V0_5_0)
                .then("1.28.0", CdiVersion.V0_6_0)
                .then("1.30.0", CdiVersion.V0_7_0)
                .then("1.31.0", CdiVersion.V0_8_0)
                .then("1.33.0", CdiVersion.V1_0_0)
                .then("1.35.0", CdiVersion.V1_1_0);
    }

    @Override
    public HostPath config(Installation installation) {
        return installation.config().orElse(CONFIG);
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        HostPath main = config(installation);
        TomlFiles files = configFiles(installation);
        return new EngineConfig(
                files.paths(),
                EngineConfig.builtIn(installation.hasCdi()),
                files.strings("crio", "runtime", "cdi_spec_dirs")
                        .orElse(EngineConfig.builtIn(Catalog.DEFAULT_DIRECTORIES)),
                "crio.runtime.cdi_spec_dirs in " + main,
                files.string("crio", "runtime", "default_runtime").orElse(EngineConfig.builtIn("")),
                runtimes(files),
                ServiceUnit.read("crio", installation).path(),
                !files.isFalse("crio", "runtime", "selinux"));
    }

    @Override
    public List<String> hookDirectories(Installation installation) throws IOException {
        return configFiles(installation)
                .strings("crio", "runtime", "hooks_dir")
                .map(Setting::value)
                .orElse(HookFile.USUAL_DIRECTORIES);
    }

    @Override
    public List<Finding> check(Installation installation) throws IOException {
        EngineConfig config = read(installation);
        List<Finding> findings = new ArrayList<>(RuntimePrograms.check(installation, config));
        if (!NEED_NO_TABLE.contains(config.defaultRuntime().value())) {
            RuntimePrograms.undefinedDefault(installation, config, "[crio.runtime.runtimes]")
                    .ifPresent(findings::add);
        }
        return findings;
    }

    @Override
    public List<Finding> check(Installation installation, SpecFile file, Spec spec) {
        boolean setsLibraryPath = Stream.concat(
                        Stream.of(spec.edits()), spec.devices().stream().map(Device::edits))
                .flatMap(edits -> edits.env().stream())
                .anyMatch(entry -> entry.startsWith("LD_LIBRARY_PATH="));
        return setsLibraryPath
                        && installation.release().filter(CriO::letsImageWin).isPresent()
                ? List.of(Code.SPEC_ENV_OVERRIDDEN.at(
                        file.name(),
                        installation
                                + " lets an image's LD_LIBRARY_PATH replace the spec's, so CUDA images lose the driver",
                        "upgrade to 1.31.11, 1.32.7, 1.33.3 or later, or write the spec with "
                                + Option.LOADER.with("mounts")))
                : List.of();
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        EngineConfig config = read(installation);
        Edits files = files(installation);
        SpecDirectoryDropIn.add(installation, request, files, "crio.runtime", "");
        if (request.takeOver()) {
            for (EngineConfig.OciRuntime runtime : config.nvidiaRuntimes()) {
                List<String> key = List.of("crio", "runtime", "runtimes", runtime.name(), "runtime_path");
                TomlFiles.takeOver(runtime, key, plainRuntime(config, installation.host()), files);
            }
        }
        if (request.wantsHandler()) {
            files.report(Findings.withSeverity(
                    Severity.NOTE,
                    Code.UNSUPPORTED.at(
                            name(),
                            "no handler named nvidia is added to CRI-O, and only pods that select one need it",
                            "for those, copy the default runtime's table to [crio.runtime.runtimes.nvidia]")));
        }
        return files.recorded();
    }

    @Override
    public List<String> services(Installation installation) {
        return List.of("crio");
    }

    private TomlFiles configFiles(Installation installation) throws IOException {
        HostPath main = config(installation);
        return new TomlFiles(installation, List.of(main, HostPath.of(main + ".d/*")));
    }

    /** CRI-O wants a whole path, and its own packages keep their runtimes off the usual one. */
    private static String plainRuntime(EngineConfig config, VisibleHost host) throws IOException {
        ProgramPath path = config.path().plus(HostPath.of("/usr/libexec/crio"));
        Optional<HostPath> runc = path.find("runc", host);
        return (runc.isPresent() ? runc : path.find("crun", host))
                .orElseThrow(() -> Code.ENGINE_EDIT_REFUSED.refusal(
                        "cri-o", "there is no runc or crun to take the place of NVIDIA's runtime", "install one"))
                .toString();
    }

    private static boolean letsImageWin(ReleaseNumber release) {
        return !release.isAtLeast("1.31.11")
                || release.isBetween("1.32.0", "1.32.7")
                || release.isBetween("1.33.0", "1.33.3");
    }

    /** A runtime with no path is the program of its own name. */
    private static List<EngineConfig.OciRuntime> runtimes(TomlFiles files) {
        List<EngineConfig.OciRuntime> runtimes = new ArrayList<>();
        for (String name : files.namesIn("crio", "runtime", "runtimes")) {
            Optional<String> table =
                    files.last("crio", "runtime", "runtimes", name).flatMap(Entry::location);
            runtimes.add(new EngineConfig.OciRuntime(
                    name,
                    files.string("crio", "runtime", "runtimes", name, "runtime_path")
                            .filter(path -> !path.value().isEmpty())
                            .orElse(new Setting<>(name, table))));
        }
        return runtimes;
    }
}
