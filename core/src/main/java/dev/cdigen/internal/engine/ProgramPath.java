package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The directories in which an engine looks for a program that is given by its bare name. */
public record ProgramPath(List<HostPath> directories) {
    /** systemd's default PATH for a service, with /sbin and /bin for systems where those are not links into /usr. */
    static final String USUAL_TEXT = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    public static final ProgramPath USUAL = parse(USUAL_TEXT + ":/run/current-system/sw/bin");

    public static ProgramPath parse(String text) {
        return new ProgramPath(Stream.of(text.split(":", -1))
                .filter(directory -> directory.startsWith("/"))
                .map(HostPath::of)
                .toList());
    }

    public ProgramPath plus(HostPath directory) {
        return new ProgramPath(
                Stream.concat(directories.stream(), Stream.of(directory)).toList());
    }

    /** Returns the file that would be run for a path or a bare name. */
    public Optional<HostPath> find(String program, VisibleHost host) throws IOException {
        for (HostPath candidate : candidates(program)) {
            if (host.peek(candidate)
                    .filter(found -> found.status().isExecutable())
                    .isPresent()) {
                return Optional.of(candidate);
            }
        }
        return Optional.empty();
    }

    /** Returns whether what would be run is cdigen's runtime. */
    public boolean findsOurs(String program, VisibleHost host) throws IOException {
        Optional<HostPath> found = find(program, host);
        return found.isPresent() && RuntimeProgram.isAt(found.get(), host);
    }

    /** Returns whether nothing would be run, as far as that can be told: NixOS gives each engine a path of its own. */
    public boolean lacks(String program, VisibleHost host) throws IOException {
        if (find(program, host).isPresent() || (!program.startsWith("/") && host.isNixos())) {
            return false;
        }
        for (HostPath candidate : candidates(program)) {
            if (host.isHidden(candidate)) {
                return false;
            }
        }
        return true;
    }

    private List<HostPath> candidates(String program) {
        return directories.stream().map(directory -> directory.resolve(program)).toList();
    }
}
