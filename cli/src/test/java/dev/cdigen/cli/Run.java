package dev.cdigen.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** One run of the command, in this process. */
record Run(int exitCode, String out, String err) {
    /** Runs {@code cdi} with the text of each argument. */
    static Run cdi(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] args = Arrays.stream(arguments).map(Object::toString).toArray(String[]::new);
        int exitCode = Main.run(new PrintWriter(out), new PrintWriter(err), args);
        return new Run(exitCode, out.toString(), err.toString());
    }

    /** Runs {@code cdi} with {@code input} on its standard input. */
    static Run piping(String input, Object... arguments) {
        InputStream own = System.in;
        System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
        try {
            return cdi(arguments);
        } finally {
            System.setIn(own);
        }
    }
}
