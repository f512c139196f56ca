package dev.cdigen.finding;

import java.util.List;
import java.util.Optional;

/** A front end's own words for the jobs and options that findings name. */
public interface Spelling {
    /** Spells a job, given its options as {@link #option} has spelled them. */
    String job(Job job, List<String> options);

    /** Spells an option. A value that is an enum constant comes in lower case with hyphens: {@code type-index}. */
    String option(Option option, Optional<String> value);
}
