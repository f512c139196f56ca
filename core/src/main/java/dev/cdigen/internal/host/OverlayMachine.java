package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A machine as it will be once some of its files have been rewritten or deleted, for planning the next step.
 *
 * @param texts by the real path of each such file, its new text; nothing if it is deleted
 */
public record OverlayMachine(Machine base, Map<HostPath, Optional<String>> texts) implements Machine {
    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        return isDeleted(path) ? Optional.empty() : base.stat(path);
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        return Lists.filter(base.list(directory), name -> !isDeleted(directory.append(name)));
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
