package dev.cdigen.finding;

import java.util.Arrays;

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

    /** Returns how a finding names this job with options: each is an {@link Option} or a result of {@link Option#with}. */
    public String with(Object... options) {
        return Notation.of(this, Arrays.stream(options).map(Object::toString).toList());
    }

    /** Returns how a finding names this job, as in {@code Cdi.generate}. */
    @Override
    public String toString() {
        return method;
    }
}
