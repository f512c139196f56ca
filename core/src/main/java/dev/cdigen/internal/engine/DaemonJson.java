package dev.cdigen.internal.engine;

import static dev.cdigen.internal.engine.EngineConfig.builtIn;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonEditor;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads and edits what Docker's {@code daemon.json} says about CDI and runtimes. The file may be absent or blank. */
record DaemonJson(Installation installation, HostPath path) {
    private static final String CDI_BY_DEFAULT_SINCE = "28.2.0";
    private static final String SPEC_DIRS = "cdi-spec-dirs";

    /**
     * Returns the settings in force, with the daemon's flags and the defaults of the installation's release.
     *
     * @throws CdiException if Docker could not load the file
     */
    EngineConfig read() throws IOException {
        Launch launch = installation.launch();
        DockerFlags flags = new DockerFlags(launch);
        Optional<String> text = installation.host().tree().text(path);
        try {
            JsonObject root = new JsonObject(Json.parse(orEmptyObject(text)));
            requireDockersSpelling(root);
            Optional<Setting<Boolean>> cdi = root.isSet("features")
                    ? setting(root.object("features"), "cdi", JsonObject::flag)
                    : Optional.empty();
            return new EngineConfig(
                    installation.releaseText(),
                    text.isPresent() ? List.of(path.toString()) : List.of(),
                    Optional.empty(),
                    cdi.or(flags::cdiEnabled)
                            .filter(set -> installation.hasCdi())
                            .orElse(builtIn(!installation.isBefore(CDI_BY_DEFAULT_SINCE))),
                    setting(root, SPEC_DIRS, JsonObject::texts)
                            .or(flags::specDirectories)
                            .orElse(builtIn(usualSpecDirectories())),
                    SPEC_DIRS + " in " + path,
                    setting(root, "default-runtime", JsonObject::text)
                            .or(flags::defaultRuntime)
                            .filter(name -> !name.value().isEmpty())
                            .orElse(builtIn("runc")),
                    runtimes(root, flags),
                    DockerSnap.is(installation) ? DockerSnap.PATH : launch.path(),
                    (root.isSet("selinux-enabled") && root.flag("selinux-enabled"))
                            || launch.toggle("selinux-enabled").orElse(false),
                    List.of(),
                    List.of());
        } catch (SyntaxException e) {
            throw Code.ENGINE_CONFIG_INVALID.refusal(
                    path + ":" + e.line(), "Docker cannot use this file: " + e.getMessage(), "correct this line");
        }
    }

    /** Adds to {@code files} the edits that {@code request} needs. */
    void edit(EngineConfig config, EngineRequest request, Edits files) throws IOException {
        if (installation.hasCdi()) {
            enableCdi(config, request, files);
        }
        if (request.addsNameTo(config)) {
            setProgram(EngineRequest.NAME, request, files);
        }
        for (OciRuntime runtime : request.repointedIn(config)) {
            setProgram(runtime.name(), request, files);
        }
    }

    private void setProgram(String runtime, EngineRequest request, Edits files) throws IOException {
        List<String> key = List.of("runtimes", runtime, "path");
        files.put(path, JsonEditor.set(orEmptyObject(files.text(path)), key, Json.quote(request.program())));
    }

    private void enableCdi(EngineConfig config, EngineRequest request, Edits files) throws IOException {
        // An unknown release may have CDI off by default.
        Setting<Boolean> cdi = config.cdiEnabled();
        if (!cdi.value() || (cdi.location().isEmpty() && installation.release().isEmpty())) {
            files.put(path, JsonEditor.set(orEmptyObject(files.text(path)), List.of("features", "cdi"), "true"));
        }
        if (!config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            String text = orEmptyObject(files.text(path));
            String list = JsonEditor.get(text, List.of(SPEC_DIRS))
                    .filter(own -> own.startsWith("["))
                    .orElse(Json.onOneLine(config.cdiSpecDirectories().value()));
            String longer = JsonEditor.withItem(list, request.specDirectory().toString(), request.directoryGoesFirst());
            files.put(path, JsonEditor.set(text, List.of(SPEC_DIRS), longer));
        }
    }

    /** Returns a list of the file; an empty one if it is absent or the file cannot be read. */
    List<String> texts(String key) throws IOException {
        try {
            return new JsonObject(Json.parse(installation.host().peekText(path))).texts(key);
        } catch (SyntaxException reportedByRead) {
            return List.of();
        }
    }

    /** Returns an error for each key that is also a flag at the next start. */
    List<Finding> clashes() throws IOException {
        return new DockerFlags(installation.nextLaunch())
                .clashes(path, installation.host().peekText(path));
    }

    /** Refuses edits that add a key which is a flag of the running daemon, or of the next that its unit starts. */
    void requireNoNewClash(Edits files) throws IOException {
        Launch next = ServiceUnit.read(installation.service(), installation).launch();
        for (Launch launch : List.of(installation.launch(), next)) {
            new DockerFlags(launch)
                    .requireNoNewClash(
                            installation.host().peekText(path), files.text(path).orElse(""));
        }
    }

    private static String orEmptyObject(Optional<String> text) {
        return text.filter(json -> !Text.withoutByteOrderMark(json).isBlank()).orElse("{}\n");
    }

    private List<String> usualSpecDirectories() {
        List<String> directories = new ArrayList<>(Catalog.DEFAULT_DIRECTORIES);
        if (installation.user().isPresent() && !installation.isBefore(Docker.GPUS_BY_CDI_SINCE)) {
            User user = installation.user().get();
            directories.addAll(
                    List.of(user.home().append(".config/cdi").toString(), "/run/user/" + user.uid() + "/cdi"));
        }
        return directories;
    }

    /** The file's definition of a runtime wins over a flag's. One with a type of its own runs that shim. */
    private List<OciRuntime> runtimes(JsonObject root, DockerFlags flags) throws SyntaxException {
        Map<String, OciRuntime> runtimes = new HashMap<>(Map.of("runc", new OciRuntime("runc", builtIn("runc"))));
        flags.runtimes().forEach(runtime -> runtimes.put(runtime.name(), runtime));
        Map<String, JsonObject> defined =
                root.isSet("runtimes") ? root.object("runtimes").objectsByName() : Map.of();
        for (Map.Entry<String, JsonObject> runtime : defined.entrySet()) {
            Optional<Setting<String>> shim = setting(runtime.getValue(), "runtimeType", JsonObject::text)
                    .flatMap(
                            type -> StartChecks.shimOf(type.value()).map(name -> new Setting<>(name, type.location())));
            Setting<String> program = setting(runtime.getValue(), "path", JsonObject::text)
                    .or(() -> shim)
                    .orElse(builtIn(""));
            runtimes.put(runtime.getKey(), new OciRuntime(runtime.getKey(), program));
        }
        return List.copyOf(runtimes.values());
    }

    /** Refuses a misspelt key such as cdi_spec_dirs, since Docker does not start with a key that it does not know. */
    private static void requireDockersSpelling(JsonObject root) throws SyntaxException {
        Set<String> known = Set.of("features", "cdi-spec-dirs", "default-runtime", "runtimes", "selinux-enabled");
        for (String name : root.names()) {
            String meant = name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
            if (known.contains(meant) && !meant.equals(name)) {
                throw new SyntaxException(root.require(name).line(), Quoted.of(name) + " must be " + Quoted.of(meant));
            }
        }
    }

    private <T> Optional<Setting<T>> setting(JsonObject object, String name, JsonObject.Member<T> member)
            throws SyntaxException {
        return object.isSet(name)
                ? Optional.of(new Setting<>(
                        member.of(object, name),
                        Optional.of(path + ":" + object.require(name).line())))
                : Optional.empty();
    }
}
