package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Edits the settings and templates of k3s or RKE2. Each offers NVIDIA's runtime only while it finds the program, and
 * does not start if its default runtime is not found ({@code runtimes.go} and {@code config_linux.go} in k3s's {@code pkg/agent/containerd}).
 */
final class RancherEdits {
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

    private RancherEdits() {}

    /** Turns into a comment each line of the settings, or their drop-ins, that makes NVIDIA's runtime the default. */
    static void dropDefault(HostPath settings, VisibleHost host, Edits files) throws IOException {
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
    static void keepHandlers(HostPath generated, EngineConfig config, Edits files) throws IOException {
        HostPath template = template(generated, files);
        for (EngineConfig.OciRuntime runtime : config.nvidiaRuntimes()) {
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
    static void addNvidiaHandler(HostPath generated, Edits files) throws IOException {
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
