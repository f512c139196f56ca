package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The result of parsing one file: its findings and, if engines would load it, its spec. */
public final class SpecFile {
    private final String name;
    private final Optional<Spec> spec;
    private final List<Finding> findings;
    private final IdentityHashMap<Object, Integer> lines;

    private SpecFile(String name, Optional<Spec> spec, List<Finding> findings, IdentityHashMap<Object, Integer> lines) {
        this.name = name;
        this.spec = spec;
        this.findings = findings;
        this.lines = lines;
    }

    /** Reads JSON or YAML. Whatever is wrong with it is among the findings. */
    public static SpecFile parse(String text, String name) {
        Problems problems = new Problems(name);
        IdentityHashMap<Object, Integer> lines = new IdentityHashMap<>();
        Optional<Spec> spec = SpecSyntax.parse(Text.withoutByteOrderMark(text), name, problems)
                .flatMap(new SpecReader(problems, lines)::read);
        if (spec.isEmpty()) {
            SpecSyntax.explainPasteArtifacts(text, problems);
        }
        return new SpecFile(name, spec, problems.toList(), lines);
    }

    public static SpecFile unreadable(String name, List<Finding> why) {
        return new SpecFile(name, Optional.empty(), why, new IdentityHashMap<>());
    }

    /** Returns whether engines open a file of this name. */
    public static boolean isReadByEngines(String name) {
        return name.endsWith(".json") || name.endsWith(".yaml");
    }

    /** Returns a warning if the name looks like a spec's, but engines ignore it. */
    public static Optional<Finding> checkName(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        if (isReadByEngines(name) || !(isReadByEngines(lowerCase) || lowerCase.endsWith(".yml"))) {
            return Optional.empty();
        }
        return Optional.of(
                Code.SPEC_IGNORED.at(name, "engines read only files whose names end in .json or .yaml", "rename it"));
    }

    /** Returns the format in which to write a file: YAML if its name ends in {@code .yaml} or {@code .yml}, else JSON. */
    public static SpecFormat formatOf(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".yaml") || name.endsWith(".yml") ? SpecFormat.YAML : SpecFormat.JSON;
    }

    public String name() {
        return name;
    }

    public Optional<Spec> spec() {
        return spec;
    }

    /** Returns the findings in the order of the file. There is an error among them exactly if there is no spec. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns {@code name:line} for this spec's own version, device, node, mount or hook; else just the name. */
    public String locationOf(Object part) {
        Integer line = lines.get(part);
        return line == null ? name : name + ":" + line;
    }
}
