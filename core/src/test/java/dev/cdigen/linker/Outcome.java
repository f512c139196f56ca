package dev.cdigen.linker;

import dev.cdigen.finding.Finding;
import java.util.List;
import java.util.stream.Stream;

/** What a spec does to an image, worst first. */
enum Outcome {
    /** The container does not start. */
    STOP(LinkerCode.CONTAINER_WILL_NOT_START, LinkerCode.LINK_IS_MOUNT),
    /** Its programs die in the loader. */
    CRASH(LinkerCode.LOADER_FOREIGN_LIBC),
    /** One of its libraries is lost or replaced. */
    HARM(LinkerCode.IMAGE_LIBRARY_LOST, LinkerCode.IMAGE_LIBRARY_SHADOWED),
    /** The driver does not load. */
    MISS(LinkerCode.IMAGE_DRIVER_MISSING, LinkerCode.IMAGE_STATIC),
    /** The image's copy of the driver loads. */
    STALE(LinkerCode.IMAGE_DRIVER_STALE),
    OK;

    @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() is.
    private final List<String> codes;

    Outcome(LinkerCode... codes) {
        this.codes = Stream.of(codes).map(LinkerCode::id).toList();
    }

    static Outcome of(Prediction prediction) {
        return Stream.of(values())
                .filter(outcome ->
                        prediction.findings().stream().map(Finding::code).anyMatch(outcome.codes::contains))
                .findFirst()
                .orElse(OK);
    }
}
