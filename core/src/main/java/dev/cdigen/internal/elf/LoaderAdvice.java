package dev.cdigen.internal.elf;

import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;

/** The loaders that the model can advise. It cannot name the public constants, as generating depends on this topic. */
public enum LoaderAdvice {
    ENV,
    MERGE,
    MOUNTS;

    /** Returns the advice as a finding's fix words it. */
    public String text() {
        return "use " + Job.GENERATE.with(Option.LOADER.with(this));
    }
}
