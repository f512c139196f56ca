package dev.cdigen.linker;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.util.List;
import java.util.stream.Stream;

/** What a spec does to an image, worst first. */
enum Outcome {
    /** The container does not start. */
    STOP(Code.CONTAINER_WILL_NOT_START, Code.LINK_IS_MOUNT),
    /** Its programs die in the loader. */
    CRASH(Code.LOADER_FOREIGN_LIBC),
    /** One of its libraries is lost or replaced. */
    HARM(Code.IMAGE_LIBRARY_LOST, Code.IMAGE_LIBRARY_SHADOWED),
    /** The driver does not load. */
    MISS(Code.IMAGE_DRIVER_MISSING, Code.IMAGE_STATIC),
    /** The image's copy of the driver loads. */
    STALE(Code.IMAGE_DRIVER_STALE),
    /** The image's compat driver loads, and is newer than the host's. */
    COMPAT,
    OK;

    @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() is.
    private final List<String> codes;

    Outcome(Code... codes) {
        this.codes = Stream.of(codes).map(Code::id).toList();
    }

    static Outcome of(Prediction prediction) {
        Library libcuda = prediction.after().get("libcuda.so.1");
        return Stream.of(values())
                .filter(outcome ->
                        prediction.findings().stream().map(Finding::code).anyMatch(outcome.codes::contains))
                .findFirst()
                .orElse(libcuda == null || libcuda.fromHost() ? OK : COMPAT);
    }
}
