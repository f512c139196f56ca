package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.ReleaseNumber;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a user names an engine: {@code NAME[@USER][:RELEASE]}.
 *
 * @param user who runs it rootless
 */
public record EngineName(Engine engine, Optional<String> user, Optional<ReleaseNumber> release) {
    private static final Pattern FORM = Pattern.compile("([A-Za-z0-9-]+)(?:@(\\w[\\w.-]*))?(?:\\s*:\\s*(.*))?");

    /** From here to 2.0, a number is a Kubernetes release and not containerd's, which went from 1.7 to 2.0. */
    private static final String KUBERNETES_RELEASES = "1.20.0";

    /**
     * Reads a name.
     *
     * @param option the option that gave it, for the message if it is wrong
     */
    public static EngineName parse(String text, Option option) {
        Matcher form = FORM.matcher(text.strip());
        String name = form.matches() ? form.group(1).toLowerCase(Locale.ROOT).replace("crio", "cri-o") : "";
        Engine engine = Engines.withName(name).orElseThrow(() -> invalid(text, option));
        Optional<String> user = Optional.ofNullable(form.group(2));
        Optional<ReleaseNumber> release = Optional.ofNullable(form.group(3))
                .map(number -> ReleaseNumber.parse(number).orElseThrow(() -> invalid(text, option)));
        if (user.isPresent() && engine.facts().rootlessTrace().isEmpty()) {
            throw Code.OPTION_INVALID.refusal(option, name + " is not known to run rootless", "leave out the user");
        }
        if (engine instanceof Rancher
                && release.filter(number -> number.isBetween(KUBERNETES_RELEASES, "2.0.0"))
                        .isPresent()) {
            throw Code.OPTION_INVALID.refusal(
                    option,
                    "the release that counts is that of " + name + "'s containerd",
                    "give the one that `kubectl get nodes -o wide` shows, as in " + name + ":2.0.4");
        }
        return new EngineName(engine, user, release);
    }

    /** Returns the name without the release, such as {@code podman@alice}. */
    public String withoutRelease() {
        return engine.facts().name() + user.map(name -> "@" + name).orElse("");
    }

    @Override
    public String toString() {
        return withoutRelease() + release.map(number -> ":" + number).orElse("");
    }

    private static CdiException invalid(String text, Option option) {
        String names = String.join(", ", Engines.names());
        return Code.OPTION_INVALID.refusal(
                option,
                Quoted.of(text) + " names no engine",
                "write one of " + names + ", and perhaps a colon and the release, as in podman:4.9.3");
    }
}
