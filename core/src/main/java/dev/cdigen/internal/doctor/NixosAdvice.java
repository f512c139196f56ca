package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Spelling;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.finding.Mentions;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Rewords a fix for NixOS, which refuses the jobs that edit units and configs. A job is spelled as the module's settings. */
record NixosAdvice(boolean isModuleOn) implements Spelling {
    private static final HostPath UNIT = HostPath.of("/etc/systemd/system/cdigen.service");
    private static final Set<Job> REFUSED = Set.of(Job.SETUP, Job.CONFIGURE_ENGINE);
    private static final String ENABLE = "services.cdigen.enable = true";

    static NixosAdvice on(VisibleHost host) throws IOException {
        return new NixosAdvice(host.peek(UNIT).isPresent());
    }

    Finding reword(Finding finding) {
        Advice advice = Advice.parse(MarkedText.of(finding).fix());
        return Findings.withFix(finding, advice.words() + Lists.join("", advice.lines(), this::rewordLine));
    }

    private String rewordLine(Advice.Line line) {
        if (Mentions.jobs(line.text()).stream().noneMatch(REFUSED::contains)) {
            return line.needsRoot() ? Advice.asRoot(line.text()) : Advice.paste(line.text());
        }
        String settings = Mentions.spelled(line.text(), this);
        return settings.isEmpty()
                ? Advice.asRoot("systemctl restart cdigen")
                : ", with " + settings + " in your configuration" + Advice.asRoot("nixos-rebuild switch");
    }

    @Override
    public String job(Job job, List<String> options) {
        // The module configures every engine, and takes none of that job's options.
        if (job == Job.CONFIGURE_ENGINE || (options.isEmpty() && !isModuleOn)) {
            return ENABLE;
        }
        return (isModuleOn ? "" : ENABLE + " and ") + String.join(" and ", options);
    }

    @Override
    public String option(Option option, Optional<String> value) {
        return switch (option) {
            case KUBERNETES -> "services.cdigen.devicePlugin.enable = true";
            case TRUST_PODS -> "services.cdigen.trustPods = true";
            case SETUP_TAKE_OVER -> "hardware.nvidia-container-toolkit.enable = false";
            default ->
                "services.cdigen.extraArgs = [ \"" + option.flag()
                        + value.map(text -> "=" + text).orElse("") + "\" ]";
        };
    }
}
