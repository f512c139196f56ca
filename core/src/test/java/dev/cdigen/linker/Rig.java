package dev.cdigen.linker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Starts real containers from specs, and fails the test whenever the model foresaw something else: another outcome, or
 * another path or file for any library that the probe asks for.
 */
final class Rig {
    /** Names a real {@code nvidia-cdi-hook} to use in place of the stand-in. */
    static final String HOOK_PROPERTY = "cdigen.hook";

    /** Goes before a runtime's name. */
    static final String ROOTLESS = "rootless ";

    private static final int SEGMENTATION_FAULT = 128 + 11;
    private static final List<String> IMAGE_NAMES =
            List.of("libc.so.6", "libm.so.6", LiveImage.OWN, "libGLX_mesa.so.0");
    private static final List<String> DRIVER_NAMES = List.of("libcuda.so.1", "libcuda.so", LiveHost.DEPENDENCY);

    private final Path directory;
    private final Workshop workshop;
    private final Map<Path, Map<String, String>> baselines = new HashMap<>();

    /** How a container fared, and all that podman printed. */
    record Result(Outcome outcome, Exec run, Prediction prediction) {
        /** Returns the path that {@code ldconfig -p} lists first for {@code libcuda.so.1}; empty if none. */
        String cached() {
            return answers(run).getOrDefault("cached", "");
        }
    }

    Rig(Path directory) throws IOException {
        this.directory = directory;
        this.workshop = new Workshop(Files.createDirectory(directory.resolve("workshop")));
    }

    /** Builds a host whose hook is of today's kind. */
    FakeHost host(LiveHost layout) throws IOException {
        String real = System.getProperty(HOOK_PROPERTY);
        return host(layout, real == null ? standIn("zz-nvcr-*.conf") : Files.readAllBytes(Path.of(real)));
    }

    /** Builds a host whose hook does what those of releases 1.17 and 1.18.0 do. */
    FakeHost hostWithOldHook(LiveHost layout) throws IOException {
        return host(layout, standIn(""));
    }

    private FakeHost host(LiveHost layout, byte[] hook) throws IOException {
        return layout.build(Files.createTempDirectory(directory, "host"), workshop, hook);
    }

    private static byte[] standIn(String systemDropIn) throws IOException {
        return Workshop.resource("hook.py")
                .replace("@SYSTEM_DROP_IN@", systemDropIn)
                .getBytes(UTF_8);
    }

    Path image(LiveImage layout) throws IOException {
        Path root = Files.createTempDirectory(directory, "image");
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
        layout.build(root, workshop);
        return root;
    }

    /** Runs a program with the spec's device {@code all}. */
    Exec exec(FakeHost host, Spec spec, Path image, String runtime, String option, String... command)
            throws IOException {
        Podman podman = Podman.in(directory).runtime(runtime.replace(ROOTLESS, ""));
        return (runtime.startsWith(ROOTLESS) ? podman.rootless() : podman)
                .host(host)
                .file("/var/run/cdi/nvidia.json", spec.text(SpecFormat.JSON))
                .options(option)
                .run(image, spec.kind() + "=all", command);
    }

    /** Returns the files that a container of the image has after a start with the spec. */
    Path usedImage(FakeHost host, Spec spec, LiveImage layout, String runtime) throws IOException {
        Path root = image(layout);
        Podman.in(directory)
                .runtime(runtime)
                .keepingWrites()
                .host(host)
                .file("/var/run/cdi/nvidia.json", spec.text(SpecFormat.JSON))
                .run(root, spec.kind() + "=all", "/probe", LiveHost.NODE)
                .requireSuccess();
        return root;
    }

    /** Runs the probe, without asking whether the model agrees. */
    Result observe(FakeHost host, Spec spec, LiveImage layout, Path image, String runtime) throws IOException {
        Exec run = exec(host, spec, image, runtime, layout.option(), probe(layout));
        return new Result(
                outcome(layout, baseline(layout, image), run),
                run,
                Linker.predict(host, spec, "nvidia.json", layout.at(image)));
    }

    Result run(FakeHost host, Spec spec, LiveImage layout, Path image, String runtime) throws IOException {
        Result result = observe(host, spec, layout, image, runtime);
        Prediction prediction = result.prediction();
        String evidence = result.run().out() + result.run().err() + prediction.findings();
        boolean refused = runtime.endsWith("crun")
                && prediction.findings().stream()
                        .anyMatch(finding -> finding.code().equals("mount-on-dangling-link"));
        assertEquals(result.outcome(), refused ? Outcome.STOP : Outcome.of(prediction), evidence);
        assertEquals(loaded(baseline(layout, image)), expected(prediction.before(), host, image), "without the spec");
        if (result.run().exitCode() == 0) {
            assertEquals("open", answers(result.run()).get("device"), evidence);
            Map<String, String> expected = expected(prediction.after(), host, image);
            if (result.outcome() == Outcome.MISS) {
                // The probe cannot see a library that is found but lacks its dependency.
                expected.keySet().removeIf(name -> name.startsWith("libcuda"));
            }
            assertEquals(loaded(answers(result.run())), expected, evidence);
        }
        return result;
    }

    private Map<String, String> baseline(LiveImage layout, Path image) throws IOException {
        if (!baselines.containsKey(image)) {
            Exec run = Podman.in(directory).options(layout.option()).run(image, "", probe(layout));
            run.requireSuccess();
            baselines.put(image, answers(run));
        }
        return requireNonNull(baselines.get(image));
    }

    private static String[] probe(LiveImage layout) {
        return Stream.of(List.of("/probe", LiveHost.NODE), IMAGE_NAMES, DRIVER_NAMES, List.of(layout.driver()))
                .flatMap(List::stream)
                .distinct()
                .toArray(String[]::new);
    }

    private static Outcome outcome(LiveImage layout, Map<String, String> before, Exec run) {
        Map<String, String> after = answers(run);
        if (run.exitCode() != 0) {
            return run.exitCode() == SEGMENTATION_FAULT || run.err().startsWith("/probe:")
                    ? Outcome.CRASH
                    : Outcome.STOP;
        }
        for (String name : IMAGE_NAMES) {
            if (before.containsKey(name)
                    && !checksum(before.get(name)).equals(checksum(after.getOrDefault(name, "")))) {
                return Outcome.HARM;
            }
        }
        String driver = after.get(layout.driver() + " says");
        if (driver == null) {
            return Outcome.MISS;
        }
        if (driver.endsWith(LiveImage.NEWER_LIBCUDA)) {
            return Outcome.COMPAT;
        }
        return driver.equals("the host's") ? Outcome.OK : Outcome.STALE;
    }

    private static String checksum(String answer) {
        return answer.substring(answer.indexOf(' ') + 1);
    }

    private static Map<String, String> answers(Exec run) {
        return run.out()
                .lines()
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    private static Map<String, String> loaded(Map<String, String> answers) {
        Map<String, String> loaded = new TreeMap<>(answers);
        loaded.keySet().removeIf(key -> !key.startsWith("lib") || key.endsWith(" says"));
        return loaded;
    }

    /** Returns what the probe would print if the model were right. */
    private static Map<String, String> expected(Map<String, Library> libraries, FakeHost host, Path image)
            throws IOException {
        Map<String, String> expected = new TreeMap<>();
        for (Map.Entry<String, Library> entry : libraries.entrySet()) {
            Library library = entry.getValue();
            if (IMAGE_NAMES.contains(entry.getKey()) || DRIVER_NAMES.contains(entry.getKey())) {
                Path file = (library.fromHost() ? host.root() : image).resolve("." + library.source());
                expected.put(entry.getKey(), library.path() + " " + Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return expected;
    }
}
