package dev.cdigen.cli;

import dev.cdigen.internal.text.Text;
import java.io.IOException;

/** The operand {@code -}. */
final class StandardInput {
    /** What findings call it. */
    static final String NAME = "standard input";

    private StandardInput() {}

    static boolean isNamedBy(Object operand) {
        return operand.toString().equals("-") || operand.toString().equals("/dev/stdin");
    }

    static String read() throws IOException {
        return Text.read(System.in, NAME);
    }
}
