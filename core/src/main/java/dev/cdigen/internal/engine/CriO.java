package dev.cdigen.internal.engine;

import static dev.cdigen.internal.engine.EngineConfig.builtIn;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * CRI-O, which always has CDI on. Its keys and defaults are those of {@code pkg/config/config.go} in CRI-O 1.36.3, and
 * the CDI versions those of {@code go.mod} from 1.24 to 1.36.3.
 */
final class CriO implements Engine {
    static final HostPath SOCKET = HostPath.of("/run/crio/crio.sock");

    private static final HostPath CONFIG = HostPath.of("/etc/crio/crio.conf");

    /** The default runtimes that need no table. An empty name means runc or crun, by release. */
    private static final List<String> BUILT_IN_RUNTIMES = List.of("", "crun", "runc");

    private static final Facts FACTS = new Facts(
            "cri-o",
            "crio",
            ProgramPath.USUAL,
            List.of("cri-o"),
            Optional.empty(),
            CdiReleases.from("1.24.0", CdiVersion.V0_3_0)
                    .then("1.25.0", CdiVersion.V0_5_0)
                    .then("1.28.0", CdiVersion.V0_6_0)
                    .then("1.30.0", CdiVersion.V0_7_0)
                    .then("1.31.0", CdiVersion.V0_8_0)
                    .then("1.33.0", CdiVersion.V1_0_0)
                    .then("1.35.0", CdiVersion.V1_1_0));

    @Override
    public Facts facts() {
        return FACTS;
    }

    @Override
    public String service(Installation installation) {
        return FACTS.program();
    }

    @Override
    public Layout layout(Installation installation) throws IOException {
        HostPath own =
                option(installation.launch(), "CONTAINER_CONFIG", "config", "c").orElse(CONFIG);
        return new Layout(installation.config().orElse(own), List.of(installation.service()));
    }

    @Override
    public Optional<HostPath> socket(Installation installation) throws IOException {
        Optional<String> listen = text(installation.launch(), "CONTAINER_LISTEN", "listen");
        try {
            listen = listen.isPresent()
                    ? listen
                    : files(installation).string("crio", "api", "listen").map(Setting::value);
        } catch (CdiException | AccessDeniedException reportedByItsCheck) {
            // The usual socket is the best guess.
        }
        return Optional.of(listen.map(Kubelet::socketAt).orElse(SOCKET));
    }

    @Override
    public Optional<LiveSettings> ask(Installation installation, Path socket) throws IOException, SyntaxException {
        return Optional.of(LiveSettings.ofCriO(socket));
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        HostPath main = layout(installation).config();
        Launch launch = installation.launch();
        TomlFiles files = files(installation);
        Optional<String> place = Optional.of(launch.place());
        return new EngineConfig(
                installation.releaseText(),
                files.paths(),
                Optional.empty(),
                builtIn(installation.hasCdi()),
                specDirectoriesFlag(launch)
                        .or(() -> files.strings("crio", "runtime", "cdi_spec_dirs"))
                        .orElse(builtIn(Catalog.DEFAULT_DIRECTORIES)),
                "crio.runtime.cdi_spec_dirs in " + main,
                text(launch, "CONTAINER_DEFAULT_RUNTIME", "default-runtime")
                        .map(name -> new Setting<>(name, place))
                        .or(() -> files.string("crio", "runtime", "default_runtime"))
                        .orElse(builtIn("")),
                runtimes(files),
                launch.path(),
                !files.isFalse("crio", "runtime", "selinux"),
                list(launch, "CONTAINER_HOOKS_DIR", "hooks-dir")
                        .or(() -> files.strings("crio", "runtime", "hooks_dir"))
                        .map(Setting::value)
                        .orElse(HookFile.USUAL_DIRECTORIES),
                List.of());
    }

    @Override
    public List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException {
        EngineConfig config = read(installation);
        List<Finding> findings = new ArrayList<>(RuntimePrograms.check(installation, config));
        if (!BUILT_IN_RUNTIMES.contains(config.defaultRuntime().value())) {
            RuntimePrograms.undefinedDefault(installation, config, "[crio.runtime.runtimes]")
                    .ifPresent(findings::add);
        }
        String name = config.defaultRuntime().value();
        for (Setting<String> monitor :
                files(installation).string("crio", "runtime", "runtimes", name, "monitor_path").stream()
                        .toList()) {
            RuntimePrograms.check(installation, config, new OciRuntime(name, monitor))
                    .ifPresent(findings::add);
        }
        specs.forEach((file, spec) -> {
            if (setsLibraryPath(spec)
                    && installation
                            .release()
                            .filter(CriO::imageEnvOverridesSpec)
                            .isPresent()) {
                findings.add(Code.SPEC_ENV_OVERRIDDEN.at(
                        file,
                        installation
                                + " lets an image's LD_LIBRARY_PATH replace the spec's, so CUDA images lose the driver",
                        "upgrade to 1.31.11, 1.32.7, 1.33.3 or later, or write the spec with "
                                + Option.LOADER.with("mounts")));
            }
        });
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        EngineConfig config = read(installation);
        Edits files = installation.edits();
        Launch launch = installation.launch();
        if (specDirectoriesFlag(launch).isPresent()
                && !config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    launch.place(),
                    "--cdi-spec-dirs, or CONTAINER_CDI_SPEC_DIRS, overrides every file",
                    "add " + request.specDirectory() + " to it");
        }
        TomlFiles.addSpecDirectory(installation, request, files, dropIns(installation), "crio.runtime", "");
        for (OciRuntime runtime : request.repointedIn(config)) {
            List<String> key = List.of("crio", "runtime", "runtimes", runtime.name(), "runtime_path");
            TomlFiles.setProgram(runtime, key, request.program(), files);
        }
        if (request.addsNameTo(config) && request.runtime().isPresent()) {
            // Its own packages keep conmon off the PATH, and name it for each runtime.
            String monitor = files(installation)
                    .string(
                            "crio",
                            "runtime",
                            "runtimes",
                            config.defaultRuntime().value(),
                            "monitor_path")
                    .map(path -> "monitor_path = " + TomlFiles.quoted(path.value()) + "\n")
                    .orElse("");
            TomlFiles.addRuntime(
                    dropIns(installation),
                    "[crio.runtime.runtimes.nvidia]\nruntime_path = " + TomlFiles.quoted(request.program()) + "\n"
                            + monitor,
                    files);
        }
        return files.recorded();
    }

    /** CRI-O loads every file below its directory of drop-ins, whatever the name. */
    private TomlFiles files(Installation installation) throws IOException {
        List<HostPath> files = new ArrayList<>(List.of(layout(installation).config()));
        addFilesBelow(dropIns(installation), installation.host().tree(), files);
        return new TomlFiles(installation, files);
    }

    private static void addFilesBelow(HostPath directory, Tree host, List<HostPath> files) throws IOException {
        for (String name : host.list(directory)) {
            HostPath entry = directory.append(name);
            if (host.findEntry(entry)
                    .filter(found -> found.status().isDirectory())
                    .isPresent()) {
                addFilesBelow(entry, host, files);
            } else {
                files.add(entry);
            }
        }
    }

    /** A config that the user named has its drop-ins beside it. The daemon's own flag for it does not move them. */
    private static HostPath dropIns(Installation installation) throws IOException {
        return option(installation.launch(), "CONTAINER_CONFIG_DIR", "config-dir", "d")
                .orElse(HostPath.of(installation.config().orElse(CONFIG) + ".d"));
    }

    private static Optional<HostPath> option(Launch launch, String variable, String... flags) {
        return text(launch, variable, flags).map(launch.directory()::resolve);
    }

    /** Each flag has a variable, which counts where the flag is not given ({@code internal/criocli/criocli.go}). */
    private static Optional<String> text(Launch launch, String variable, String... flags) {
        return launch.value(flags)
                .or(() -> Optional.ofNullable(launch.environment().get(variable)))
                .filter(value -> !value.isEmpty());
    }

    private static Optional<Setting<List<String>>> specDirectoriesFlag(Launch launch) {
        return list(launch, "CONTAINER_CDI_SPEC_DIRS", "cdi-spec-dirs");
    }

    private static Optional<Setting<List<String>>> list(Launch launch, String variable, String flag) {
        List<String> uses = launch.values(flag);
        List<String> directories = (uses.isEmpty() ? text(launch, variable).stream() : uses.stream())
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .toList();
        return Optional.of(new Setting<>(directories, Optional.of(launch.place())))
                .filter(unused -> !directories.isEmpty());
    }

    private static boolean setsLibraryPath(Spec spec) {
        return Stream.concat(Stream.of(spec.edits()), spec.devices().stream().map(Device::edits))
                .flatMap(edits -> edits.env().stream())
                .anyMatch(entry -> entry.startsWith("LD_LIBRARY_PATH="));
    }

    private static boolean imageEnvOverridesSpec(ReleaseNumber release) {
        return !release.isAtLeast("1.31.11")
                || release.isBetween("1.32.0", "1.32.7")
                || release.isBetween("1.33.0", "1.33.3");
    }

    /** A runtime with no path is the program of its own name. */
    private static List<OciRuntime> runtimes(TomlFiles files) {
        List<OciRuntime> runtimes = new ArrayList<>();
        for (String name : files.namesIn("crio", "runtime", "runtimes")) {
            Optional<String> table =
                    files.last("crio", "runtime", "runtimes", name).flatMap(Entry::location);
            runtimes.add(new OciRuntime(
                    name,
                    files.string("crio", "runtime", "runtimes", name, "runtime_path")
                            .filter(path -> !path.value().isEmpty())
                            .orElse(new Setting<>(name, table))));
        }
        return runtimes;
    }
}
