package dev.cdigen.internal.engine;

import static dev.cdigen.internal.engine.EngineConfig.builtIn;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * podman, which has no daemon and always has CDI on. Its files and keys are those of {@code containers.conf} up to
 * podman 5.8.2, and the CDI versions those of {@code go.mod} from 4.1 to 5.8.2.
 */
final class Podman implements Engine {
    private static final HostPath CONFIG = HostPath.of("/etc/containers/containers.conf");
    private static final HostPath VENDOR_CONFIG = HostPath.of("/usr/share/containers/containers.conf");
    private static final String GPUS_FLAG_SINCE = "5.0.0";
    private static final String SPEC_DIRS_SINCE = "5.5.0";

    /** From here it reads one main file, and then all drop-ins in the order of their names. */
    static final String ONE_MAIN_FILE_SINCE = "6.0.0";

    /** Matches a runtime that needs no entry in {@code [engine.runtimes]}: none, a path, or a built-in name. */
    private static final String BUILT_IN_RUNTIMES = "|/.*|crun(-\\w+)?|runc|runj|runsc|kata|krun|youki|ocijail";

    private static final Facts FACTS = new Facts(
            "podman",
            "podman",
            ProgramPath.USUAL,
            List.of("podman"),
            Optional.of(".local/share/containers/storage"),
            CdiReleases.from("4.1.0", CdiVersion.V0_4_0)
                    .then("4.3.0", CdiVersion.V0_5_0)
                    .then("4.7.0", CdiVersion.V0_6_0)
                    .then("5.1.0", CdiVersion.V0_7_0)
                    .then("5.2.0", CdiVersion.V0_8_0)
                    .then("5.5.0", CdiVersion.V1_0_0)
                    // No release up to 5.8.2 reads 1.1.0. Later ones are not known, and are assumed to.
                    .then("5.9.0", CdiVersion.V1_1_0));

    @Override
    public Facts facts() {
        return FACTS;
    }

    @Override
    public Set<Trait> traits(Installation installation) {
        if (!installation.isBefore(SPEC_DIRS_SINCE)) {
            return Set.of();
        }
        // `podman build` takes CDI devices only from /etc/cdi (podman 5.4.2, its vendored buildah/run_linux.go).
        return installation.isBefore(GPUS_FLAG_SINCE)
                ? Set.of(Trait.FIXED_SPEC_DIRS)
                : Set.of(Trait.FIXED_SPEC_DIRS, Trait.MISSES_DYNAMIC_SPECS);
    }

    @Override
    public Layout layout(Installation installation) {
        HostPath usual = installation
                .user()
                .map(user -> user.home().append(".config/containers/containers.conf"))
                .orElse(CONFIG);
        return new Layout(installation.config().orElse(usual), List.of());
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        TomlFiles files = new TomlFiles(installation, configFiles(installation));
        Optional<Setting<String>> runtime =
                files.string("engine", "runtime").filter(name -> !name.value().isEmpty());
        return new EngineConfig(
                installation.releaseText(),
                files.paths(),
                Optional.empty(),
                builtIn(installation.hasCdi()),
                specDirectories(installation, files),
                "engine.cdi_spec_dirs in " + layout(installation).config()
                        + (installation.isBefore(SPEC_DIRS_SINCE) ? " (podman 5.5 or later)" : ""),
                runtime.orElse(builtIn("")),
                runtimes(runtime, files, installation.host()),
                ProgramPath.USUAL,
                !files.isFalse("containers", "label"),
                list(files, "hooks_dir", HookFile.USUAL_DIRECTORIES).value(),
                List.of());
    }

    @Override
    public List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException {
        EngineConfig config = read(installation);
        String runtime = config.defaultRuntime().value();
        boolean isDefined = runtime.matches(BUILT_IN_RUNTIMES)
                || new TomlFiles(installation, configFiles(installation))
                        .strings("engine", "runtimes", runtime)
                        .isPresent();
        List<Finding> findings = new ArrayList<>(
                isDefined
                        ? RuntimePrograms.check(installation, config)
                        : List.of(
                                RuntimePrograms.undefined(installation, config.defaultRuntime(), "[engine.runtimes]")));
        if (installation.hasCdi()
                && installation.isBefore(GPUS_FLAG_SINCE)
                && installation.user().isEmpty()
                && !specs.isEmpty()) {
            findings.add(Findings.withSeverity(
                    Severity.NOTE,
                    Code.UNSUPPORTED.at(
                            installation.name(),
                            installation + " accepts --gpus and ignores it",
                            "upgrade to podman 5, or start containers with this" + Advice.BY_DEVICE)));
        }
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        EngineConfig config = read(installation);
        Edits files = installation.edits();
        if (installation.has(Trait.FIXED_SPEC_DIRS)
                && !config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    request.specDirectory(), installation + " cannot be given a spec directory", "use /etc/cdi");
        }
        TomlFiles.addSpecDirectory(
                installation,
                request,
                files,
                HostPath.of(layout(installation).config() + ".d"),
                "engine",
                ", {append = false}");
        if (request.addsNameTo(config)) {
            TomlFiles.addRuntime(
                    HostPath.of(layout(installation).config() + ".d"),
                    "[engine.runtimes]\nnvidia = [" + TomlFiles.quoted(request.program()) + "]\n",
                    files);
        }
        return files.recorded();
    }

    private List<HostPath> configFiles(Installation installation) throws IOException {
        if (installation.release().isPresent() && !installation.isBefore(ONE_MAIN_FILE_SINCE)) {
            return sortedConfigFiles(installation);
        }
        List<HostPath> files = new ArrayList<>(List.of(VENDOR_CONFIG));
        installation.user().ifPresent(user -> {
            HostPath rootless = CONFIG.parent().append("containers.rootless.conf");
            files.addAll(withDropIns(CONFIG));
            files.addAll(withDropIns(rootless));
            files.add(HostPath.of(rootless + ".d/" + user.uid() + "/*.conf"));
        });
        files.addAll(withDropIns(layout(installation).config()));
        return files;
    }

    /** Follows {@code storage/pkg/configfile/parse.go} in container-libs (commit 2308787). root has a home config too. */
    private List<HostPath> sortedConfigFiles(Installation installation) throws IOException {
        Tree host = installation.host().tree();
        Optional<User> user = installation.user();
        HostPath system = user.isPresent() ? CONFIG : layout(installation).config();
        HostPath home = user.isPresent()
                ? layout(installation).config()
                : HostPath.of("/root/.config/containers/containers.conf");
        List<HostPath> mains = new ArrayList<>(List.of(VENDOR_CONFIG, system));
        List<HostPath> directories = new ArrayList<>();
        for (HostPath main : mains) {
            HostPath special =
                    main.parent().append(user.isPresent() ? "containers.rootless.conf.d" : "containers.rootful.conf.d");
            directories.addAll(List.of(HostPath.of(main + ".d"), special));
            user.ifPresent(owner -> directories.add(special.append(Long.toString(owner.uid()))));
        }
        if (!installation.host().isHidden(home)) {
            mains.add(home);
            directories.add(HostPath.of(home + ".d"));
        }
        // Of two files with one name, the later hides the earlier. The main file has the name that sorts first.
        Map<String, HostPath> byName = new TreeMap<>();
        for (HostPath main : mains) {
            host.findFile(main).ifPresent(found -> byName.put("", main));
        }
        for (HostPath directory : directories) {
            for (HostPath file : host.glob(directory.append("*.conf"))) {
                host.findEntry(file)
                        .filter(found -> found.status().isFile())
                        .ifPresent(found -> byName.put(file.name(), file));
            }
        }
        return List.copyOf(byName.values());
    }

    private static List<HostPath> withDropIns(HostPath file) {
        return List.of(file, HostPath.of(file + ".d/*.conf"));
    }

    private static Setting<List<String>> specDirectories(Installation installation, TomlFiles files) {
        if (installation.isBefore(SPEC_DIRS_SINCE)) {
            return builtIn(Catalog.DEFAULT_DIRECTORIES);
        }
        return list(
                files,
                "cdi_spec_dirs",
                installation.isBefore("5.6.0") ? List.of("/etc/cdi") : Catalog.DEFAULT_DIRECTORIES);
    }

    /** A list with {@code {append=true}} in it extends the one before, and so does each later list until one says not. */
    private static Setting<List<String>> list(TomlFiles files, String key, List<String> builtIn) {
        Setting<List<String>> directories = builtIn(builtIn);
        boolean appends = false;
        for (Entry list : files.all("engine", key)) {
            for (Object item : TomlFiles.itemsIn(list)) {
                if (item instanceof Map<?, ?> attributes && attributes.get("append") instanceof Boolean append) {
                    appends = append;
                }
            }
            List<String> all = new ArrayList<>(appends ? directories.value() : List.of());
            all.addAll(TomlFiles.stringsIn(list));
            directories = new Setting<>(all, list.location());
        }
        return directories;
    }

    /** Returns the default runtime, and those in {@code [engine.runtimes]}, which a container can select by name. */
    private static List<OciRuntime> runtimes(Optional<Setting<String>> chosen, TomlFiles files, VisibleHost host)
            throws IOException {
        Map<String, Setting<String>> names = new TreeMap<>();
        for (String name : files.namesIn("engine", "runtimes")) {
            names.put(
                    name,
                    new Setting<>(name, files.last("engine", "runtimes", name).flatMap(Entry::location)));
        }
        chosen.ifPresent(name -> names.put(name.value(), name));
        List<OciRuntime> runtimes = new ArrayList<>();
        for (Setting<String> name : names.values()) {
            runtimes.add(runtime(name, files, host));
        }
        return runtimes;
    }

    /** Resolves {@code engine.runtime}, which is a path or a name in {@code [engine.runtimes]}. */
    private static OciRuntime runtime(Setting<String> chosen, TomlFiles files, VisibleHost host) throws IOException {
        List<String> candidates = files.strings("engine", "runtimes", chosen.value())
                .map(Setting::value)
                .orElse(List.of());
        // Other names, such as kata, stand for programs in a table that is built in.
        String name = chosen.value();
        boolean isProgram = name.matches("/.*|crun|runc") || NvidiaRuntime.isProgram(name);
        String program = candidates.stream().findFirst().orElse(isProgram ? name : "");
        for (String candidate : candidates) {
            if (ProgramPath.USUAL.find(candidate, host).isPresent()) {
                program = candidate;
                break;
            }
        }
        return new OciRuntime(name, new Setting<>(program, chosen.location()));
    }
}
