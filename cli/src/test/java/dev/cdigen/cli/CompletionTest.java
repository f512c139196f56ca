package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What bash offers once it has sourced the completion. */
class CompletionTest {
    /** Splits the line as readline does, where an equals sign is a word of its own. */
    private static final String TAB = """
            cd "$1"; . ./cdi
            COMP_LINE=$2; COMP_WORDS=(${2//=/ = }); [[ $2 == *' ' ]] && COMP_WORDS+=('')
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            function=$(complete -p cdi | sed 's/.*-F \\([^ ]*\\).*/\\1/')
            $function; echo "${COMPREPLY[@]}"
            """;

    @TempDir
    static Path directory;

    @BeforeAll
    static void generate() throws IOException {
        Files.writeString(directory.resolve("cdi"), BashCompletion.script());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cdi gen                                 | generate
            cdi runtime con                         | configure
            cdi generate --load                     | --loader
            cdi generate --disable                  | ''
            'cdi generate --loader '                | mounts hooks env merge
            cdi generate --mode g                   | gds gdrcopy
            cdi generate --discovery-mode w         | wsl
            cdi generate --mode=w                   | wsl
            cdi generate --format=                  | json yaml
            cdi generate --mode wsl --loader h      | hooks
            cdi generate --mode=wsl --loader h      | hooks
            cdi generate --device-name-strategy t   | type-index
            cdi generate --capabilities gr          | graphics
            cdi setup --ldconfig                    | --ldconfig-path
            cdi setup --cdi-ven                     | --cdi-vendor
            cdi setup --loader me                   | merge
            cdi doctor --engine p                   | podman
            cdi runtime configure --runtime d       | docker
            cdi runtime configure --print n         | nix
            cdi transform root --relative-to c      | container
            cdi explain spec-sta                    | spec-stale
            """)
    void offers(String line, String words) throws IOException {
        assertEquals(
                words + "\n",
                Exec.run("bash", "-c", TAB, "bash", directory, line).requireSuccess());
    }
}
