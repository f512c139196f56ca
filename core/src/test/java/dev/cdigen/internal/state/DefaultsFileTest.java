package dev.cdigen.internal.state;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultsFileTest {
    private static Tree host(String text) throws IOException {
        return new Tree(FakeHost.create().file(DefaultsFile.PATH.toString(), text));
    }

    private static String findings(DefaultsFile file) {
        return file.findings().stream().map(Finding::toString).collect(Collectors.joining("\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CDIGEN_WAIT=5s\nCDIGEN_OPTIONS=--env 'A=b c' --device-id 0,1\n",
                "\uFEFFCDIGEN_OPTIONS=--env 'A=b c' --devices=0 --device 1\nCDIGEN_WAIT=5",
                "export CDIGEN_WAIT=5s\nexport\tCDIGEN_OPTIONS=\"--env 'A=b c' --device-id 0,1\"  \n",
                "CDIGEN_OPTIONS=--gone\r\n # CDIGEN_WAIT=1s\r\nCDIGEN_WAIT = '5s'\r\nCDIGEN_OPTIONS=\"--env \\\"A=b c\\\" --device-id 0,1\"\r\n",
                "; it's a comment\nCDIGEN_WAIT=\"1s\"\nCDIGEN_OPTIONS='--env A=\"b c\" --device-id 0,1 --wait 5s --format yaml'",
                "CDIGEN_WAIT=5s\r\nCDIGEN_OPTIONS=--env \\\r\n  'A=b c' \\\r\n#  --compat32 \\\r\n  --device-id 0,1\r\nCDIGEN_PLUGIN_OPTIONS=--replicas 2\r\n",
                "CDIGEN_OPTIONS=\"\n  --env 'A=b c'\n  --device-id 0,1\n\"\nJAVA_HOME=/opt/java\nCDIGEN_WAIT=5s\n"
            })
    void readsTheFileAsPeopleSaveIt(String text) throws IOException {
        OptionValues expected = OptionValues.NONE
                .with(Key.WAIT_TIMEOUT, Duration.ofSeconds(5))
                .with(Key.ENV, List.of("A=b c"))
                .with(Key.DEVICE_IDS, List.of("0", "1"));

        assertEquals(new DefaultsFile(expected, false, List.of()), DefaultsFile.read(host(text)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            CDIGEN_OPTIONS=--lodaer env          | "--lodaer" is not an option of a spec
            CDIGEN_OPTIONS=--compat32 # for Wine | "#" is not an option of a spec
            CDIGEN_OPTIONS="$CDIGEN_OPTIONS"     | "$CDIGEN_OPTIONS" is not an option of a spec
            CDIGEN_OPTIONS=--device-id           | --device-id needs a value
            CDIGEN_OPTIONS=--device-id ,         | --device-id needs a value
            CDIGEN_OPTIONS=--compat32=yes        | --compat32 takes true, false, not "yes"
            CDIGEN_OPTIONS=--mount srv           | "srv" is not an absolute path
            CDIGEN_OPTIONS="--device-id 0        | a quote (") is not closed
            CDIGEN_OPTIONS=--env 'A=b            | a quote (') is not closed
            CDIGEN_OPTIONS+=--compat32           | this line does not start with NAME=
            --device-id 0                        | this line does not start with NAME=
            CDIGEN_WAIT=soon                     | --wait takes a time such as 500ms, 30s or 2m, not "soon"
            cdigen_option=--compat32             | cdigen_option is none of CDIGEN_OPTIONS, CDIGEN_WAIT, CDIGEN_PLUGIN_OPTIONS
            """)
    void anythingElseIsAnErrorAtItsLine(String line, String problem) throws IOException {
        assertEquals(
                "/etc/default/cdigen:3: error: " + problem + "; correct that line [option-invalid]",
                findings(DefaultsFile.read(host("# Options\n\n" + line + "\n"))));
    }

    @Test
    void warnsOfALineThatOnlySystemdReadsAndItSkips() throws IOException {
        Tree host = host("\uFEFFCDIGEN_OPTIONS=--strict\nexport CDIGEN_PLUGIN_OPTIONS=--replicas 2\n");

        assertEquals(
                List.of("/etc/default/cdigen:2"),
                DefaultsFile.read(host).findings().stream()
                        .map(Finding::location)
                        .toList());
        assertEquals(2, DefaultsFile.readWithoutSetup(host).findings().size());
        assertTrue(DefaultsFile.read(host).isStrict());
    }

    @Test
    void refusesAFileThatIsTooLarge() throws IOException {
        assertEquals(
                List.of(Code.LIMIT_EXCEEDED.id()),
                DefaultsFile.read(host("#".repeat(5 << 20))).findings().stream()
                        .map(Finding::code)
                        .toList());
    }
}
