package dev.cdigen.cli;

import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Spelling;
import dev.cdigen.internal.text.Quoted;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Spells the jobs and options in a finding as commands and flags, ready for a shell. */
final class CommandLineSpelling implements Spelling {
    private final Supplier<List<Flag<?>>> given;

    /** Takes the flags of the run, once they are read, so that a command in a fix is for the host that was read. */
    CommandLineSpelling(Supplier<List<Flag<?>>> given) {
        this.given = given;
    }

    @Override
    public String job(Job job, List<String> options) {
        Stream<String> host = Stream.concat(
                repeated(Option.ROOT), job == Job.GENERATE ? repeated(Option.NVIDIA_SMI) : Stream.empty());
        return ("cdi " + job.command() + " "
                        + String.join(" ", Stream.concat(host, options.stream()).toList()))
                .strip();
    }

    /** Returns whether the run reads another host than the one that it runs on. */
    boolean isForAnotherHost() {
        return Stream.concat(repeated(Option.ROOT), repeated(Option.SNAPSHOT))
                .findAny()
                .isPresent();
    }

    private Stream<String> repeated(Option option) {
        return given.get().stream()
                .filter(flag -> flag.name().equals(option.flag()))
                .map(flag -> option(option, Optional.of(flag.get().toString())));
    }

    @Override
    public String option(Option option, Optional<String> value) {
        if (option == Option.ALL_DEVICE) {
            return option.flag(); // The flag says "no" itself.
        }
        // A switch takes its value only after an equals sign.
        String separator = option == Option.CDI || option == Option.KUBERNETES ? "=" : " ";
        return option.flag()
                + value.map(word -> separator + Quoted.forShell(word)).orElse("");
    }
}
