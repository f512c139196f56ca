package dev.cdigen.internal.engine;

import static dev.cdigen.internal.engine.EngineConfig.builtIn;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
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

/**
 * podman, which has no daemon and always has CDI on. Its files and keys are those of {@code containers.conf} up to
 * podman 5.8.2, and the CDI versions those of {@code go.mod} from 4.1 to 5.8.2.
 */
final class Podman implements Engine {
    private static final HostPath CONFIG = HostPath.of("/etc/containers/containers.conf");
    private static final String SPEC_DIRS_SINCE = "5.5.0";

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
        return installation.isBefore(SPEC_DIRS_SINCE) ? Set.of(Trait.FIXED_SPEC_DIRS) : Set.of();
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
                runtime.isEmpty() ? List.of() : List.of(runtime(runtime.get(), files, installation.host())),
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
        return isDefined
                ? RuntimePrograms.check(installation, config)
                : List.of(RuntimePrograms.undefined(installation, config.defaultRuntime(), "[engine.runtimes]"));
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
        TomlFiles.addSpecDirectory(installation, request, files, "engine", ", {append = false}");
        if (request.takeOver()) {
            String plain = config.path().find("crun", installation.host()).isPresent() ? "crun" : "runc";
            for (OciRuntime runtime : config.nvidiaRuntimes()) {
                TomlFiles.takeOver(runtime, List.of("engine", "runtime"), plain, files);
            }
        }
        return files.recorded();
    }

    private List<HostPath> configFiles(Installation installation) {
        List<HostPath> files = new ArrayList<>(List.of(HostPath.of("/usr/share/containers/containers.conf")));
        installation.user().ifPresent(user -> {
            HostPath rootless = CONFIG.parent().append("containers.rootless.conf");
            files.addAll(withDropIns(CONFIG));
            files.addAll(withDropIns(rootless));
            files.add(HostPath.of(rootless + ".d/" + user.uid() + "/*.conf"));
        });
        files.addAll(withDropIns(layout(installation).config()));
        return files;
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
