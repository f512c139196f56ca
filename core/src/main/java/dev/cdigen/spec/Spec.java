package dev.cdigen.spec;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.spec.Feature;
import dev.cdigen.internal.spec.InvalidValueException;
import dev.cdigen.internal.spec.RootChange;
import dev.cdigen.internal.spec.Rules;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.spec.SpecWriter;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of one valid CDI file. */
public final class Spec extends Value {
    private final CdiVersion version;
    private final String kind;
    private final List<Device> devices;
    private final ContainerEdits edits;
    private final Map<String, String> annotations;

    private Spec(Builder builder) {
        super("version kind devices edits annotations");
        kind = builder.kind;
        devices = List.copyOf(builder.devices.values());
        edits = builder.edits;
        annotations = builder.annotations;
        if (devices.isEmpty()) {
            throw new InvalidValueException("the spec " + Quoted.of(kind) + " has no devices", "add one");
        }
        Feature newest = Feature.newestIn(kind, annotations, devices, edits);
        version = builder.version == null ? newest.since() : newest.requireIn(builder.version);
    }

    /**
     * Starts a spec.
     *
     * @param kind {@code vendor/class}, such as {@code nvidia.com/gpu}
     */
    public static Builder builder(String kind) {
        return new Builder(kind);
    }

    /**
     * Reads a file as {@link #parse} reads text.
     *
     * @throws IOException if the file cannot be read
     */
    public static Spec read(Path file) throws IOException {
        return parse(Text.read(file), file.toString());
    }

    /**
     * Reads JSON or YAML as container engines do.
     *
     * @param fileName what findings call the text
     * @throws CdiException if engines would refuse it, with all of its problems and their lines
     */
    public static Spec parse(String text, String fileName) {
        SpecFile file = SpecFile.parse(text, fileName);
        return file.spec().orElseThrow(() -> new CdiException(file.findings()));
    }

    /**
     * Returns all of a file's problems: errors if engines would refuse it, and warnings for what they would accept but
     * misread or fail to apply. It does not look at the paths that the spec names.
     *
     * @throws IOException if the file cannot be read
     */
    public static List<Finding> validate(Path file) throws IOException {
        String name = file.toString();
        try {
            return Stream.concat(SpecFile.checkName(name).stream(), validate(Text.read(file), name).stream())
                    .toList();
        } catch (CdiException unreadable) {
            return unreadable.findings();
        }
    }

    /** Like {@link #validate(Path)}, for text that findings call {@code fileName}. */
    public static List<Finding> validate(String text, String fileName) {
        return SpecFile.parse(text, fileName).findings();
    }

    public CdiVersion version() {
        return version;
    }

    /** Returns the oldest version that has everything this spec uses. */
    public CdiVersion lowestVersion() {
        return Feature.newestIn(kind, annotations, devices, edits).since();
    }

    public String kind() {
        return kind;
    }

    public List<Device> devices() {
        return devices;
    }

    /** Returns the edits that apply once if any of the devices is asked for. */
    public ContainerEdits edits() {
        return edits;
    }

    /** Returns the annotations, sorted by key. */
    public Map<String, String> annotations() {
        return annotations;
    }

    /** Returns the file's text, with a final newline. Equal specs give equal text. */
    public String text(SpecFormat format) {
        return SpecWriter.write(this, format);
    }

    /**
     * Returns this spec with the host paths under {@code from} moved under {@code to}. Those are the sources of mounts
     * and nodes, hooks' programs, and the arguments of hooks that do not work inside the container.
     *
     * @throws CdiException if either is not an absolute path
     */
    public Spec withHostRoot(String from, String to) {
        return new RootChange(RootChange.Side.HOST, from, to).applyTo(this);
    }

    /**
     * Returns this spec with the container's paths below {@code from} moved below {@code to}. Variables stay as they are.
     *
     * @throws CdiException if either is not an absolute path
     */
    public Spec withContainerRoot(String from, String to) {
        return new RootChange(RootChange.Side.CONTAINER, from, to).applyTo(this);
    }

    @Override
    List<?> fields() {
        return Arrays.asList(version, kind, devices, edits, annotations);
    }

    /** Needs at least one device. A method throws {@link IllegalArgumentException} for what engines refuse. */
    public static final class Builder {
        private final String kind;
        private final Map<String, Device> devices = new LinkedHashMap<>();
        private ContainerEdits edits = ContainerEdits.builder().build();
        private Map<String, String> annotations = Map.of();
        private @Nullable CdiVersion version;

        private Builder(String kind) {
            this.kind = Rules.requireKind(kind);
        }

        public Builder addDevice(Device device) {
            if (devices.putIfAbsent(device.name(), device) != null) {
                throw Rules.repeatedDevice(device.name());
            }
            return this;
        }

        public Builder edits(ContainerEdits edits) {
            this.edits = edits;
            return this;
        }

        /** Needs CDI 0.6.0. */
        public Builder annotations(Map<String, String> annotations) {
            this.annotations = Collections.unmodifiableMap(new TreeMap<>(annotations));
            return this;
        }

        /** Sets the version to declare. The default is the lowest that fits, which the most engines read. */
        public Builder version(CdiVersion version) {
            this.version = version;
            return this;
        }

        public Spec build() {
            return new Spec(this);
        }
    }
}
