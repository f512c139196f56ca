package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.linker.Image;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the doctor is asked to examine.
 *
 * @param engines the engines that were named; none for those that are found
 * @param config containerd's root config, if one was named
 */
public record DoctorRequest(
        Machine host,
        SpecSource specs,
        List<EngineName> engines,
        Optional<String> config,
        DiscoverOptions discovery,
        Optional<Image> image) {
    /** Reads the host's engines, specs and driver, for the checks to share. */
    public Examination read() throws IOException {
        VisibleHost visible = new VisibleHost(host);
        RememberedSetup setup =
                specs instanceof SpecSource.LocalFile ? RememberedSetup.NONE : RememberedSetup.read(visible);
        List<ExaminedEngine> examined = new ArrayList<>();
        for (Installation installation : installations(visible, setup)) {
            examined.add(ExaminedEngine.read(installation));
        }
        return new Examination(visible, examined, specs, setup, discovery, image);
    }

    private List<Installation> installations(VisibleHost visible, RememberedSetup setup) throws IOException {
        if (engines.isEmpty() && config.isEmpty()) {
            return visible.isSnapshot() ? List.of() : setup.engines(visible);
        }
        List<Installation> named = new ArrayList<>();
        for (EngineName name : engines) {
            named.add(Engines.named(name, visible));
        }
        if (config.isPresent()) {
            HostPath file = requireConfig(config.get(), visible);
            if (named.stream().noneMatch(Engines::isContainerd)) {
                named.add(Engines.containerdWith(file, visible));
            }
            named.replaceAll(engine -> Engines.isContainerd(engine) ? engine.withConfig(file) : engine);
        }
        return named;
    }

    private static HostPath requireConfig(String path, VisibleHost visible) throws IOException {
        HostPath file = visible.machine().requirePath(Option.DOCTOR_CONFIG, path);
        if (!visible.isSnapshot() && visible.lacks(file)) {
            throw Code.OPTION_INVALID.refusal(
                    Option.DOCTOR_CONFIG, file + " does not exist on the host", "write the path as that host sees it");
        }
        return file;
    }
}
