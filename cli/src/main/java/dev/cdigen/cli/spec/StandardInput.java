package dev.cdigen.cli.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import java.io.IOException;

/** The operand {@code -}. */
final class StandardInput {
    /** What findings call it. */
    static final String NAME = "standard input";

    /** As for a file. */
    private static final int MAX_BYTES = 32 << 20;

    private StandardInput() {}

    static boolean isNamedBy(Object operand) {
        return operand.toString().equals("-") || operand.toString().equals("/dev/stdin");
    }

    static String read() throws IOException {
        byte[] bytes = System.in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw Code.LIMIT_EXCEEDED.refusal(
                    NAME, "larger than " + (MAX_BYTES >> 20) + " MiB", "check that it is the right input");
        }
        return new String(bytes, UTF_8);
    }
}
