package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Planted;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares our specs with those that {@code nvidia-ctk} wrote for the same hosts. */
class NvidiaCtkParityTest {
    private static Set<String> names(Outcome outcome) {
        Set<String> names = new TreeSet<>(outcome.mounts().keySet());
        names.addAll(outcome.links().keySet());
        names.addAll(outcome.sharedNodes());
        names.addAll(outcome.nodes("all"));
        outcome.deviceNames().forEach(name -> names.add("device " + name));
        return names;
    }

    @ParameterizedTest
    @CsvSource({
        "h100, MOUNTS",
        "h100, HOOKS",
        "h100, ENV",
        "jetson-orin, MOUNTS",
        "jetson-orin, HOOKS",
        "jetson-orin, ENV"
    })
    void everyNodeFileAndLinkNameIsProvidedWithNoWarning(String host, Loader loader) throws IOException {
        Path sample = Project.sample("hosts/" + host);
        Set<String> lacking = names(
                new Outcome(Spec.parse(Files.readString(sample.resolve("nvidia-ctk-1.20.0.json")), host), List.of()));
        assertTrue(lacking.size() > 80, lacking.toString());

        Outcome ours =
                Outcome.of(Planted.host(sample), GenerateOptions.defaults().withLoader(loader));
        lacking.removeAll(names(ours));

        assertEquals(Set.of(), lacking);
        assertEquals(
                List.of(),
                ours.findings().stream()
                        .filter(finding -> finding.severity() != Severity.NOTE)
                        .toList());
    }
}
