package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CRI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TerminalTest {
    @TempDir
    Path scratch;

    @Test
    void onlyTabsAndLineEndingsPassAndOnlyBetweenLines() {
        String text = "é\t\u001b[2J\u009b\u202e\rx\r\n";
        assertEquals("é\t\\u001B[2J\\u009B\\u202E\\u000Dx\r\n", Terminal.lines(text));
        assertEquals("é\\u0009\\u001B[2J\\u009B\\u202E\\u000Dx\\u000D\\u000A", Terminal.oneLine(text));
    }

    @Test
    void listingsFindingsAndJsonEscapeWhatAFileHolds() throws IOException {
        ContainerdHost host = ContainerdHost.in(scratch)
                .withConfig(
                        "version = 2\n[" + CRI + ".containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\n"
                                + "options.BinaryName = \"/opt/\\u001b\\u009b\\nfake\"\n");
        String escaped = "/opt/\\u001B\\u009B\\u000Afake";

        assertTrue(host.run("show").out().contains(escaped));
        assertTrue(
                host.run("configure", "--nvidia-runtime-name", "a\u001b").err().contains("a\\u001B"));
        assertFalse(host.run("show", "--json").out().contains("\u009b"));
        assertTrue(host.run("show", "--\u001b").err().contains("--\\u001B"));
    }

    @Test
    void aDiffIsEscapedAndAPrintedResultIsNot() throws IOException {
        Path file = Files.writeString(scratch.resolve("class.yaml"), "\u001b[2J\n");
        assertTrue(Run.cdi("kubernetes", "runtime-class", "--output", file, "--dry-run")
                .out()
                .contains("-\\u001B[2J\n"));

        String path = "/opt/a\u200db";
        assertTrue(ContainerdHost.in(scratch)
                .run("configure", "--print", "nix", "--runtime-path", path)
                .out()
                .contains(path));
    }
}
