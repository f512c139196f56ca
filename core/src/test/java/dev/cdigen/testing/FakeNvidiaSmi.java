package dev.cdigen.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A script that answers as {@code nvidia-smi} does, from files that a test may change while it is in use. */
public final class FakeNvidiaSmi {
    private static final String SCRIPT = """
            #!/bin/sh
            cd "${0%/*}"
            echo "$1" >>calls
            while [ -e hang ]; do sleep 0.1; done
            [ ! -e fail ] || exit 15
            [ -e "answer$1" ] || exit 2
            cat "answer$1"
            """;

    private final FakeHost files;

    /** Starts with the output of {@code -L} and of {@code -q -x}. It knows no other arguments until it is told. */
    public FakeNvidiaSmi(Path directory, String list, String xml) throws IOException {
        this.files = FakeHost.in(Files.createDirectories(directory));
        files.script("/nvidia-smi", SCRIPT).file("/calls", "");
        reporting(list, xml);
    }

    public Path program() {
        return files.root().resolve("nvidia-smi");
    }

    public FakeNvidiaSmi reporting(String list, String xml) {
        files.file("/answer-L", list).file("/answer-q", xml);
        return this;
    }

    /** Gives one line for each GPU. */
    public FakeNvidiaSmi withComputeCapabilities(String lines) {
        files.file("/answer--query-gpu=compute_cap", lines);
        return this;
    }

    public FakeNvidiaSmi withTopology(String matrix) {
        files.file("/answertopo", matrix);
        return this;
    }

    /** Makes it exit as it does when a GPU has fallen off the bus. */
    public void fail() {
        files.file("/fail", "");
    }

    public void hang() {
        files.file("/hang", "");
    }

    /** Returns how many times it has been asked for a report. */
    public long reports() throws IOException {
        return Files.readAllLines(files.root().resolve("calls")).stream()
                .filter("-L"::equals)
                .count();
    }
}
