package dev.cdigen.finding;

import dev.cdigen.internal.finding.Mentions;
import java.util.List;

/**
 * A job that a finding can advise. Its text is the Java method that does it, until a front end gives it {@linkplain
 * Finding#spelled another spelling}. Later releases may add more.
 */
public enum Job {
    BUNDLE("NodeBundle.collect"),
    CONFIGURE("Containerd.configure"),
    CONFIGURE_ENGINE("ContainerEngine.configure"),
    DOCTOR("Doctor.examine"),
    GENERATE("Cdi.generate"),
    LIST("Registry.deviceNames"),
    REFRESH("Setup.planRefresh"),
    REFRESH_BASE_SPECS("Containerd.refresh"),
    REMOVE("ContainerEngine.remove"),
    SCAN("Cdi.scan"),
    SETUP("Setup.plan");

    private final String method;

    Job(String method) {
        this.method = method;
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
