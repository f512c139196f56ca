package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Subprocess;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The systemd that runs this machine. */
final class Systemd {
    /** The timeout for systemctl. Docker's own unit sets none, and a daemon with many containers is slow to stop. */
    private static final Duration TIME_LIMIT = Duration.ofMinutes(5);

    /** How long a unit must stay up. One that does not notify systemd counts as started even if it then fails. */
    private static final Duration SETTLE_TIME = Duration.ofSeconds(2);

    private static final Pattern PART_OF_UNIT =
            Pattern.compile(".*/systemd/system/(?<unit>[^/]+\\.(?:service|path))(?<dropIn>\\.d/.+)?");

    private Systemd() {}

    /** Returns nothing under another root, whose services are not this machine's. */
    static Optional<Systemd> of(VisibleHost host) throws IOException {
        return host.machine().isLocal()
                        && host.peek(HostPath.of("/run/systemd/system")).isPresent()
                ? Optional.of(new Systemd())
                : Optional.empty();
    }

    boolean isLoaded(String unit) throws IOException {
        return property(unit, "LoadState").equals("loaded");
    }

    /**
     * Returns whether a file that has just changed is part of a unit that systemd had read. Its own answer can miss a new
     * drop-in, as it caches which directories exist (systemd's {@code src/core/load-dropin.h}).
     */
    boolean hasOutdatedCopyOf(String file) throws IOException {
        Matcher part = PART_OF_UNIT.matcher(file);
        if (!part.matches()) {
            return false;
        }
        return part.group("dropIn") == null ? isOutdated(part.group("unit")) : isLoaded(part.group("unit"));
    }

    boolean needsReloadToStart(String unit) throws IOException {
        return !isLoaded(unit) || isOutdated(unit);
    }

    private static boolean isOutdated(String unit) throws IOException {
        return property(unit, "NeedDaemonReload").equals("yes");
    }

    boolean isInactive(String unit) throws IOException {
        return Set.of("inactive", "failed").contains(property(unit, "ActiveState"));
    }

    /** Returns the ID of a unit's current run; nothing if it is not running. */
    Optional<String> invocation(String unit) throws IOException {
        return isInactive(unit) ? Optional.empty() : Optional.of(property(unit, "InvocationID"));
    }

    void reload() throws IOException {
        require("systemd", "daemon-reload");
    }

    void start(String unit) throws IOException {
        require(unit, "start", unit);
    }

    void stop(String unit) throws IOException {
        require(unit, "stop", unit);
    }

    /** Restarts a unit, and returns whether it came up and stayed so. */
    boolean restartAndVerify(String unit) throws IOException {
        // Failed attempts count against the unit's limit on starts.
        systemctl("reset-failed", unit);
        if (!systemctl("restart", unit).succeeded()) {
            return false;
        }
        Optional<String> started = invocation(unit);
        try {
            Thread.sleep(SETTLE_TIME.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while watching " + unit);
        }
        return started.isPresent()
                && started.equals(invocation(unit))
                && property(unit, "ActiveState").equals("active");
    }

    private static String property(String unit, String name) throws IOException {
        return systemctl("show", "--value", "--property", name, unit).output().strip();
    }

    private static void require(String subject, String... arguments) throws IOException {
        Subprocess command = systemctl(arguments);
        if (!command.succeeded()) {
            throw Code.SERVICE_FAILED.refusal(
                    subject,
                    "systemctl " + arguments[0] + " failed: "
                            + command.output().lines().findFirst().orElse(""),
                    "remove the cause, and run this again");
        }
    }

    /** Uses setsid so that Ctrl-C or a hangup does not kill systemctl, which would look like a failed unit. */
    private static Subprocess systemctl(String... arguments) throws IOException {
        return Subprocess.runWithStderr(
                TIME_LIMIT,
                Stream.concat(Stream.of("setsid", "systemctl", "--no-ask-password"), Stream.of(arguments))
                        .toList());
    }
}
