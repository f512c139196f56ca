package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** A machine that passes every question on, for subclasses that watch some of them. */
public abstract class ForwardingMachine implements Machine {
    protected final Machine source;

    protected ForwardingMachine(Machine source) {
        this.source = source;
    }

    @Override
    public Optional<Path> localPath(HostPath path) {
        return source.localPath(path);
    }

    @Override
    public Optional<String> digest(HostPath file) throws IOException {
        return source.digest(file);
    }

    @Override
    public boolean knows(HostPath path) {
        return source.knows(path);
    }

    @Override
    public boolean knowsContent(HostPath path) {
        return source.knowsContent(path);
    }

    @Override
    public HostPath requirePath(Object option, String path) {
        return source.requirePath(option, path);
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        return source.nvidiaSmi(installed);
    }
}
