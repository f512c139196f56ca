package dev.cdigen.finding;

import dev.cdigen.internal.finding.Mentions;
import java.util.List;

/**
 * A job that a finding can advise. Its text is the Java method that does it, until a front end gives it {@linkplain
 * Finding#spelled another spelling}. Later releases may add more.
 */
public enum Job {
    BUNDLE("NodeBundle.collect", "kubernetes bundle"),
    CONFIGURE("Containerd.configure", "runtime configure"),
    CONFIGURE_ENGINE("ContainerEngine.configure", "runtime configure"),
    DOCTOR("Doctor.examine", "doctor"),
    GENERATE("Cdi.generate", "generate"),
    LIST("Registry.deviceNames", "list"),
    REFRESH("Setup.planRefresh", "refresh"),
    REFRESH_BASE_SPECS("Containerd.refresh", "runtime refresh"),
    REMOVE("ContainerEngine.remove", "runtime remove"),
    SCAN("Cdi.scan", "scan"),
    SETUP("Setup.plan", "setup");

    private final String method;
    private final String command;

    Job(String method, String command) {
        this.method = method;
        this.command = command;
    }

    /** Returns the subcommand of {@code cdi} that does this job. */
    public String command() {
        return command;
    }

    /** Returns a mention of this job, for the text of a new finding. Only a mention is ever respelt. */
    public String mention() {
        return with();
    }

    /** Returns a {@link #mention} with options: each is an {@link Option} or a result of {@link Option#with}. */
    public String with(Object... options) {
        return Mentions.of(this, List.of(options));
    }

    /** Returns the Java method that does this job, as in {@code Cdi.generate}. */
    @Override
    public String toString() {
        return method;
    }
}
