package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** k3s or RKE2. Each brings a containerd, whose release is the one that counts, and writes its config at each start. */
final class Rancher extends ContainerdEngine {
    private final RancherConfig usual;

    Rancher(RancherConfig usual) {
        this.usual = usual;
    }

    static boolean isOn(VisibleHost host) throws IOException {
        return hasRun(RancherConfig.K3S, host) || hasRun(RancherConfig.RKE2, host);
    }

    @Override
    public EngineFacts facts() {
        ProgramPath path = new ProgramPath(
                List.of(usual.data().append("data/current/bin"), usual.data().append("bin")));
        return new EngineFacts(usual.name(), NAME, path, List.of(), Optional.empty(), CDI_RELEASES);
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
            RancherEdits.keepHandlers(generated, config, files);
            RancherEdits.dropDefault(usual.settings(), installation.host(), files);
            requireNoDefaultByFlag(installation, config);
        }
        if (request.wantsHandler()) {
            RancherEdits.addNvidiaHandler(generated, files);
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
}
