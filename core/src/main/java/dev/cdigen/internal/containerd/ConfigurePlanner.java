package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans one {@code configure}: prepares the files, writes the settings into one of them, and checks the result. */
public final class ConfigurePlanner {
    private final ConfigTree disk;
    private final RuntimeRequest request;
    private final Machine machine;
    private final Findings findings = new Findings();
    private final Map<HostPath, FileKind> kinds = new HashMap<>();

    public ConfigurePlanner(ConfigTree disk, RuntimeRequest request) {
        this.disk = disk;
        this.request = request;
        this.machine = disk.host().machine();
    }

    /** Plans an edit that leaves the default runtime's program as it is. */
    public Change plan() throws IOException {
        return plan(program -> false);
    }

    /** {@code isMissing} says whether the containerd that reads this config would not find a program. */
    public Change plan(Lists.Step<String, Boolean, IOException> isMissing) throws IOException {
        // A drop-in may need no edit of the root.
        if (request.dropIn().isEmpty()) {
            GeneratedConfigs.requireEditable(disk, disk.root());
        }
        Optional<DropIn> dropIn = request.dropIn().map(path -> new DropIn(machine.requirePath(Option.DROP_IN, path)));
        ConfigTree edited = edit(dropIn);
        for (HostPath file : edited.editedFiles()) {
            GeneratedConfigs.requireEditable(disk, file);
        }
        requireDefaultCanRun(edited, isMissing);
        SideFiles.requireRecordCanBeKept(edited);
        Optional<HostPath> manifest =
                request.runtimeClassFile().map(path -> machine.requirePath(Option.RUNTIME_CLASS_FILE, path));
        if (manifest.isPresent()) {
            kinds.put(manifest.get(), FileKind.MANIFEST);
            SideFiles.requireFreeForManifest(edited, manifest.get());
            edited = edited.with(manifest.get(), Optional.of(RuntimeClassYaml.of(request.name(), request.name())));
        }
        findings.addAll(GeneratedConfigs.besideTheUsual(disk));
        return new EditedFiles(disk, edited, kinds).recorded(findings.toList());
    }

    private ConfigTree edit(Optional<DropIn> dropIn) throws IOException {
        ConfigTree withCri = withCri(dropIn.isPresent() ? dropIn.get().created(disk) : disk);
        int version = withCri.version();
        requireVersionIsRead(version);
        ConfigTree prepared = withVersion(withCri);
        List<Release> releases = prepared.releases();
        if (dropIn.isPresent()) {
            prepared = dropIn.get().imported(prepared, releases);
        }
        EditVerifier verifier = new EditVerifier(prepared, releases);
        TargetSettings wanted = new TargetSettings(request, prepared, verifier.configs());
        Map<List<String>, Object> missing =
                dropIn.isPresent() ? wanted.missingFrom(dropIn.get().settings(prepared)) : wanted.missing();
        ConfigTree result;
        if (missing.isEmpty()) {
            // Nothing to say, so no reason to add a version or create a file.
            boolean hasDropIn =
                    dropIn.isPresent() && disk.text(dropIn.get().path()).isPresent();
            result = hasDropIn ? prepared : withCri(disk);
        } else {
            ConfigFile target =
                    dropIn.isPresent() ? dropIn.get().file(prepared, releases) : lastWithCri(prepared, releases);
            result = prepared.with(write(target, pluginOf(target, version), missing));
        }
        if (wanted.baseSpec().isPresent()) {
            BaseSpec base = wanted.baseSpec().get();
            kinds.put(base.path(), FileKind.BASE_SPEC);
            result = result.with(base.path(), Optional.of(base.text(result)));
        }
        verifier.require(result, wanted);
        List<Finding> warnings = warnings(result.written(), releases);
        findings.addAll(warnings);
        String asDefault = warnings.stream().anyMatch(Code.RUNTIME_FILE_MISSING::matches)
                ? ""
                : Option.SET_AS_DEFAULT.mention() + ", or ";
        findings.addAll(wanted.notes(
                disk, "add " + asDefault + Option.RUNTIME_CLASS_FILE.with("FILE") + " and apply that file"));
        return result;
    }

    /** After the next restart or reboot, no pod would start. */
    private void requireDefaultCanRun(ConfigTree edited, Lists.Step<String, Boolean, IOException> isMissing)
            throws IOException {
        Release release = edited.releases().get(edited.releases().size() - 1);
        EffectiveConfig before = disk.effective(release);
        EffectiveConfig after = edited.effective(release);
        String program = after.program(after.defaultRuntime());
        if (!program.isEmpty()
                && !program.equals(before.program(before.defaultRuntime()))
                && !EffectiveConfig.isPlaceholder(program)
                && isMissing.apply(program)) {
            throw Code.RUNTIME_FILE_MISSING.refusal(
                    program,
                    "this is missing or cannot be run, so as the default runtime it would stop every pod",
                    "install it first; for another machine, use " + Option.PRINT.with("toml") + ", or "
                            + Option.CONFIG.mention() + " with a copy of its config");
        }
    }

    private void requireVersionIsRead(int version) {
        if (version == 1 && disk.release().isEmpty()) {
            findings.add(ContainerdChecks.versionIgnored(disk.root()));
        } else if (version == 1 && !disk.release().get().honours(version)) {
            throw new CdiException(
                    List.of(Findings.withSeverity(Severity.ERROR, ContainerdChecks.versionIgnored(disk.root()))));
        }
    }

    private ConfigTree withCri(ConfigTree tree) throws IOException {
        ConfigTree result = tree;
        for (ConfigFile file : tree.load(disk.releaseOrNewest())) {
            List<String> disabled = new ArrayList<>(file.strings(Keys.DISABLED_PLUGINS));
            if (!disabled.removeAll(Keys.CRI_PLUGINS)) {
                continue;
            }
            if (!request.enablesCri()) {
                Finding off = ContainerdChecks.criDisabled(
                        file.locate(Keys.DISABLED_PLUGINS), "add " + Option.ENABLE_CRI.mention());
                throw new CdiException(List.of(Findings.withSeverity(Severity.ERROR, off)));
            }
            result = result.with(file.set(Map.of(Keys.DISABLED_PLUGINS, disabled)));
        }
        return result;
    }

    private static ConfigTree withVersion(ConfigTree tree) throws IOException {
        ConfigFile root = tree.file(tree.root());
        return root.isVersionFree() ? tree.with(root.withVersion(tree.version())) : tree;
    }

    /** On 1.x the last file with a CRI table is the only one that counts, and on 2.x it wins. */
    private static ConfigFile lastWithCri(ConfigTree tree, List<Release> releases) throws IOException {
        int version = tree.version();
        return tree.load(releases.get(releases.size() - 1)).stream()
                .filter(file -> file.hasPlugin(pluginOf(file, version)))
                .reduce(tree.file(tree.root()), (earlier, later) -> later);
    }

    private static String pluginOf(ConfigFile file, int version) {
        return Keys.criPlugin(file.version() == 0 ? version : file.version());
    }

    private static ConfigFile write(ConfigFile file, String plugin, Map<List<String>, Object> settings) {
        // 2.x ignores case, so a second spelling of a key or table would compete with the first.
        Map<List<String>, List<String>> spellings = new HashMap<>();
        file.toml()
                .entriesIn(Keys.plugin(plugin))
                .keySet()
                .forEach(key -> spellings.put(Keys.canonical(key, Release.V2_3), key));
        Map<List<String>, Object> values = new LinkedHashMap<>();
        settings.forEach(
                (key, value) -> values.put(KeyPaths.join(Keys.plugin(plugin), spelling(key, spellings)), value));
        return file.set(values);
    }

    private static List<String> spelling(List<String> key, Map<List<String>, List<String>> spellings) {
        List<String> known = key.isEmpty() ? key : spellings.get(key);
        return known != null
                ? known
                : KeyPaths.join(spelling(KeyPaths.parent(key), spellings), List.of(KeyPaths.last(key)));
    }

    /** Returns what doctor would say about our runtime and about ignored keys, neither of which makes the edit wrong. */
    private List<Finding> warnings(ConfigTree result, List<Release> releases) throws IOException {
        ByRelease.Check check = release -> {
            EffectiveConfig config = result.effective(release);
            List<Finding> found = ContainerdChecks.ignoredKeys(config, result);
            if (request.addsRuntime()) {
                found.addAll(new RuntimeChecks(result, config).of(request.name()));
            }
            return found;
        };
        return Lists.map(ByRelease.ask(releases, check, finding -> finding), Findings::softened);
    }
}
