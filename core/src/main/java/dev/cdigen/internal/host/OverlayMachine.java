package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A machine as it will be once some of its files have been rewritten or deleted, for planning the next step.
 *
 * @param texts by the real path of each such file, its new text; nothing if it is deleted
 * @param programs the real paths of new programs, of which only the status is known
 */
public record OverlayMachine(Machine base, Map<HostPath, Optional<String>> texts, Set<HostPath> programs)
        implements Machine {
    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        if (programs.contains(path)) {
            return Optional.of(FileStatus.of(FileStatus.Type.FILE, 0755));
        }
        Optional<FileStatus> found = isDeleted(path) ? Optional.empty() : base.stat(path);
        return found.or(() -> programs.stream()
                .filter(program -> program.startsWith(path))
                .findFirst()
                .map(below -> FileStatus.DIRECTORY));
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        return Lists.filter(
                base.stat(directory).isPresent() ? base.list(directory) : List.<String>of(),
                name -> !isDeleted(directory.append(name)));
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        Optional<String> text = texts.getOrDefault(file, Optional.empty());
        return text.isPresent() ? text.get().getBytes(UTF_8) : base.read(file);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        return base.elf(file);
    }

    @Override
    public Optional<Path> localPath(HostPath path) {
        return base.localPath(path);
    }

    @Override
    public boolean isLocal() {
        return base.isLocal();
    }

    private boolean isDeleted(HostPath path) {
        return texts.containsKey(path)
                && texts.getOrDefault(path, Optional.empty()).isEmpty();
    }
}
