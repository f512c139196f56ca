package dev.cdigen.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.linker.Image;
import dev.cdigen.linker.Linker;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks the loader model about a spec, alone and in an image. */
final class LoaderChecks {
    private static final int MAX_OF_A_CODE = 3;

    private LoaderChecks() {}

    static List<Finding> run(Subject subject, Survey survey, Optional<Image> image) throws IOException {
        Spec spec = subject.inForce();
        String name = subject.file().name();
        Map<String, List<Finding>> byCode = byCode(survey.attempt(() -> Linker.check(survey.machine(), spec, name)));
        if (image.isPresent()) {
            // What does happen in this image replaces the warning of what could, as it shows the chain.
            byCode.putAll(byCode(survey.attempt(() ->
                    Linker.predict(survey.machine(), spec, name, image.get()).findings())));
        }
        return byCode.values().stream().flatMap(LoaderChecks::shortened).toList();
    }

    private static Map<String, List<Finding>> byCode(Optional<List<Finding>> findings) {
        return findings.orElse(List.of()).stream()
                .collect(Collectors.groupingBy(Finding::code, LinkedHashMap::new, Collectors.toList()));
    }

    private static Stream<Finding> shortened(List<Finding> alike) {
        if (alike.size() <= MAX_OF_A_CODE) {
            return alike.stream();
        }
        Finding last = alike.get(MAX_OF_A_CODE - 1);
        String message = last.message() + " (and " + (alike.size() - MAX_OF_A_CODE) + " more like this)";
        return Stream.concat(
                alike.stream().limit(MAX_OF_A_CODE - 1),
                Stream.of(new Finding(last.code(), last.severity(), last.location(), message, last.fix())));
    }
}
