package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** k3s or RKE2. Each brings a containerd, whose release is the one that counts, and writes its config at each start. So the edits go to the template and the distribution's own settings.
 *
 * <p>Each offers NVIDIA's runtime only while it finds the program, and does not start if its default runtime is not found ({@code runtimes.go} and {@code config_linux.go} in k3s's {@code pkg/agent/containerd}).
 */
final class Rancher extends ContainerdEngine {
    private static final String MARK = "# cdigen: ";
    private static final Pattern DEFAULT_RUNTIME =
            Pattern.compile("(?m)(?:^|(?<=\\A\\uFEFF))(?=[\"']?default-runtime[\"']?\\h*:\\h*[\"']?(nvidia[\\w-]*))");

    /** The base template writes the table itself while the program is there, and a second would stop containerd. */
    private static final String HANDLER = MARK + """
            plain runc under this name, while NVIDIA's runtime is not installed.
            {{ if not (index .ExtraRuntimes "%1$s").BinaryName }}
            [plugins."%2$s".containerd.runtimes."%1$s"]
            runtime_type = "io.containerd.runc.v2"
            [plugins."%2$s".containerd.runtimes."%1$s".options]
            SystemdCgroup = {{ .SystemdCgroup }}
            {{ end }}
            """;

    private final RancherConfig usual;

    Rancher(RancherConfig usual) {
        this.usual = usual;
    }

    static boolean isOn(VisibleHost host) throws IOException {
        return hasRun(RancherConfig.K3S, host) || hasRun(RancherConfig.RKE2, host);
    }

    @Override
    public Facts facts() {
        ProgramPath path = new ProgramPath(
                List.of(usual.data().append("data/current/bin"), usual.data().append("bin")));
        return new Facts(usual.name(), NAME, path, List.of(), Optional.empty(), CDI_RELEASES);
    }

    @Override
    public boolean isInUse(Installation installation) throws IOException {
        return hasRun(usual, installation.host());
    }

    @Override
    public Layout layout(Installation installation) throws IOException {
        HostPath config = installation.config().orElse(usual.config());
        String service = RancherConfig.owning(config)
                .orElse(usual)
                .service(installation.host().tree());
        return new Layout(config, List.of(service), usual.settings());
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        HostPath generated = layout(installation).config();
        if (!installation.host().mayHave(generated)) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    generated, usual.name() + " has not written its containerd's config yet", "start it once");
        }
        EngineConfig config = read(installation);
        if (!config.cdiEnabled().value() || !config.criEnabled().orElseThrow().value()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    generated,
                    "CDI is off, and " + usual.name() + " writes this file at each start",
                    usual.howToEnableCdi());
        }
        requireReads(request.specDirectory(), installation);
        Edits files = installation.edits();
        if (request.takeOver()) {
            keepHandlers(generated, config, files);
            dropDefault(usual.settings(), installation.host(), files);
            requireNoDefaultByFlag(installation, config);
        }
        if (request.wantsHandler()) {
            addNvidiaHandler(generated, files);
        }
        return files.recorded();
    }

    @Override
    public Change remove(Installation installation) throws IOException {
        return installation.edits().undone();
    }

    private void requireNoDefaultByFlag(Installation installation, EngineConfig config) throws IOException {
        for (String service : layout(installation).services()) {
            if (ServiceUnit.read(service, installation).hasFlag("--default-runtime")
                    && config.nvidiaRuntimes().stream().anyMatch(config::isDefault)) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        service + ".service",
                        "--default-runtime names NVIDIA's runtime, without which " + usual.name() + " would not start",
                        "move the setting to " + usual.settings());
            }
        }
    }

    /** Goes by the config, which only root may see. A k3s that uses another containerd writes none. */
    private static boolean hasRun(RancherConfig rancher, VisibleHost host) throws IOException {
        return host.peek(rancher.data()).isPresent() && host.mayHave(rancher.config());
    }

    /** Turns into a comment each line of the settings, or their drop-ins, that makes NVIDIA's runtime the default. */
    private static void dropDefault(HostPath settings, VisibleHost host, Edits files) throws IOException {
        List<HostPath> all = new ArrayList<>(List.of(settings));
        all.addAll(host.tree().glob(HostPath.of(settings + ".d/*.y*ml")));
        for (HostPath file : all) {
            Matcher line = DEFAULT_RUNTIME.matcher(files.text(file).orElse(""));
            if (line.find()) {
                String runtime = line.group(1);
                files.takeOver(file, line.replaceAll(MARK), file, runtime);
            }
        }
    }

    /** Keeps each handler defined once NVIDIA's program is gone, for the pods whose RuntimeClass selects it. */
    private static void keepHandlers(HostPath generated, EngineConfig config, Edits files) throws IOException {
        HostPath template = template(generated, files);
        for (OciRuntime runtime : config.nvidiaRuntimes()) {
            HostPath source = EngineConfig.fileOf(runtime.program()).orElse(generated);
            if (!source.equals(generated) || files.text(template).orElse("").contains(NvidiaRuntime.PROGRAM)) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        source.equals(generated) ? template : source,
                        "this file defines the runtime " + Quoted.of(runtime.name()) + " itself",
                        "set its BinaryName to \"runc\" there, restart, and try again");
            }
            files.takeOver(template, withHandler(template, runtime.name(), files), template, runtime.name());
        }
    }

    /** Adds the handler that most GPU workloads select. */
    private static void addNvidiaHandler(HostPath generated, Edits files) throws IOException {
        HostPath template = template(generated, files);
        files.put(template, withHandler(template, "nvidia", files));
    }

    /** The older template is still used if it is the only one. */
    private static HostPath template(HostPath generated, Edits files) throws IOException {
        HostPath current = generated.parent().append(RancherConfig.templateName(3));
        HostPath older = generated.parent().append(RancherConfig.templateName(2));
        return files.text(current).isEmpty() && files.text(older).isPresent() ? older : current;
    }

    private static String withHandler(HostPath template, String name, Edits files) throws IOException {
        String text = files.text(template).orElse("{{ template \"base\" . }}\n");
        String handler = HANDLER.formatted(
                name, template.name().equals(RancherConfig.templateName(2)) ? Keys.CRI_V2 : Keys.CRI_V3);
        return text.contains(handler) ? text : text + "\n" + handler;
    }
}
