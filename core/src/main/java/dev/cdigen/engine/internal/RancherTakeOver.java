package dev.cdigen.engine.internal;

import dev.cdigen.document.Quoted;
import dev.cdigen.engine.internal.edit.EngineFiles;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.VisibleHost;
import dev.cdigen.toolkit.internal.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prepares k3s or RKE2 for the loss of NVIDIA's runtime. Each offers that runtime only while it finds the program, and
 * does not start if its default runtime is not found.
 */
final class RancherTakeOver {
    private static final String MARK = "# cdigen: ";
    private static final Pattern DEFAULT_RUNTIME =
            Pattern.compile("(?m)^(?=[\"']?default-runtime[\"']?\\h*:\\h*[\"']?(nvidia[\\w-]*))");

    /** The base template writes the table itself while the program is there, and a second would stop containerd. */
    private static final String HANDLER = MARK + """
            plain runc under this name, once NVIDIA's runtime is gone.
            {{ if not (index .ExtraRuntimes "%1$s").BinaryName }}
            [plugins."%2$s".containerd.runtimes."%1$s"]
            runtime_type = "io.containerd.runc.v2"
            [plugins."%2$s".containerd.runtimes."%1$s".options]
            SystemdCgroup = {{ .SystemdCgroup }}
            {{ end }}
            """;

    private RancherTakeOver() {}

    /** Turns into a comment each line of the settings, or their drop-ins, that makes NVIDIA's runtime the default. */
    static void dropDefault(HostPath settings, VisibleHost host, EngineFiles files) throws IOException {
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

    /** Keeps each handler's name alive, for the pods whose RuntimeClass selects it. */
    static void keepHandlers(HostPath generated, EngineConfig config, EngineFiles files) throws IOException {
        HostPath current = generated.parent().append("config-v3.toml.tmpl");
        HostPath older = generated.parent().append("config.toml.tmpl");
        boolean usesOlder = files.text(current).isEmpty() && files.text(older).isPresent();
        HostPath template = usesOlder ? older : current;
        String plugin = usesOlder ? "io.containerd.grpc.v1.cri" : "io.containerd.cri.v1.runtime";
        for (EngineConfig.OciRuntime runtime : config.nvidiaRuntimes()) {
            String text = files.text(template).orElse("{{ template \"base\" . }}\n");
            String handler = HANDLER.formatted(runtime.name(), plugin);
            if (text.contains(handler)) {
                continue;
            }
            HostPath source = EngineConfig.fileOf(runtime.program()).orElse(generated);
            if (!source.equals(generated) || text.contains(NvidiaRuntime.PROGRAM)) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        source.equals(generated) ? template : source,
                        "this file defines the runtime " + Quoted.of(runtime.name()) + " itself",
                        "set its BinaryName to \"runc\" there, restart, and try again");
            }
            files.takeOver(template, text + "\n" + handler, template, runtime.name());
        }
    }
}
