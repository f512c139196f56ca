package dev.cdigen.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The laws of editing that every engine keeps, whichever commands make the edits. */
class EngineContractTest {
    /** The value of the operator's own settings. Neither it nor their keys look like a secret. */
    private static final String THEIRS = "tangerine";

    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final String PRIVATE = "rw-r-----";

    private enum Command {
        RUNTIME_CONFIGURE,
        SETUP
    }

    /** The commands that run, in order. They are undone in reverse. */
    private static final List<List<Command>> ROUTES = List.of(
            List.of(Command.RUNTIME_CONFIGURE),
            List.of(Command.SETUP),
            List.of(Command.RUNTIME_CONFIGURE, Command.SETUP),
            List.of(Command.SETUP, Command.RUNTIME_CONFIGURE));

    /** One engine on a new host, and the commands that configure it. */
    private static final class Trial {
        final String engine;
        final List<Command> route;
        final EngineFixture fixture;
        final Server server;
        final String original;

        Trial(String engine, List<Command> route, UnaryOperator<String> savedAs) throws IOException {
            this.engine = engine;
            this.route = route;
            this.fixture = EngineFixture.of(engine);
            this.server = Server.inMemory().withCdi().with(Server.NVIDIAS_SPEC, Server.OTHER_SPEC);
            server.files().directory("/usr/local/sbin").directory("/etc/cdi");
            this.original = savedAs.apply(fixture.text(THEIRS, new Random((engine + route).hashCode())));
            fixture.installer().install(server);
            server.with(fixture.file(), original);
            Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString(PRIVATE));
        }

        Path file() {
            return server.local(fixture.file());
        }

        String text() throws IOException {
            return Files.readString(file());
        }

        Plan plan(int step) throws IOException {

            return switch (route.get(step)) {
                case RUNTIME_CONFIGURE -> Cdi.engine(server.files(), engine).configure();
                case SETUP -> Cdi.setup(server.files()).plan(SetupOptions.defaults());
            };
        }

        /** Returns all that the commands show. */
        String configure() throws IOException {
            StringBuilder shown = new StringBuilder();
            for (int step = 0; step < route.size(); step++) {

                shown.append(apply(plan(step)));
            }
            assertEquals(fixture.onlyGetsDropIns(), original.equals(text()), "the fixture must need an edit");
            return shown.toString();
        }

        /** Returns all that the commands show. */
        String undo() throws IOException {
            StringBuilder shown = new StringBuilder();
            for (int step = route.size() - 1; step >= 0; step--) {
                shown.append(apply(
                        switch (route.get(step)) {
                            case RUNTIME_CONFIGURE ->
                                Cdi.engine(server.files(), engine).remove();
                            case SETUP -> Cdi.setup(server.files()).planUndo();
                        }));
            }
            return shown.toString();
        }

        private static String apply(Plan plan) throws IOException {
            String diff = plan.diff();
            List<Finding> findings = plan.apply().findings();
            assertEquals(
                    List.of(),
                    findings.stream()
                            .filter(finding ->
                                    finding.severity() == Severity.ERROR || Code.UNDO_EDIT_KEPT.matches(finding))
                            .toList());
            return diff + findings;
        }
    }

    static Stream<Arguments> everyEngineAndRoute() {
        return ContainerEngine.names().stream()
                .flatMap(engine -> ROUTES.stream().map(route -> Arguments.of(engine, route)));
    }

    /** Returns a text as a Windows editor may save it: with a byte-order mark and CRLF, and no final line ending. */
    private static String fromWindows(String text) {
        return BYTE_ORDER_MARK + text.stripTrailing().replace("\n", "\r\n");
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void planningWritesNothingAndASecondRunChangesNothing(String engine, List<Command> route) throws IOException {
        Trial trial = new Trial(engine, route, text -> text);
        Map<String, String> before = trial.server.state();
        trial.plan(0);
        assertEquals(before, trial.server.state());

        trial.configure();

        EngineSettings settings = Cdi.engine(trial.server.files(), engine).show();
        assertTrue(settings.cdiEnabled().value());
        assertFalse(Collections.disjoint(settings.cdiSpecDirectories().value(), List.of("/etc/cdi", "/var/run/cdi")));
        assertEquals("", trial.plan(route.size() - 1).diff());
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void otherBytesStayAndUndoRestoresTheWholeHost(String engine, List<Command> route) throws IOException {
        for (UnaryOperator<String> savedAs :
                List.<UnaryOperator<String>>of(text -> text, EngineContractTest::fromWindows)) {
            Trial trial = new Trial(engine, route, savedAs);
            Map<String, String> before = trial.server.state();

            trial.configure();

            String edited = trial.text();
            assertEquals(theirLines(trial.original), theirLines(edited));
            assertEquals(trial.original.lastIndexOf(BYTE_ORDER_MARK), edited.lastIndexOf(BYTE_ORDER_MARK));
            assertEquals(lineEndings(trial.original), lineEndings(edited));
            assertEquals(PRIVATE, PosixFilePermissions.toString(Files.getPosixFilePermissions(trial.file())));

            trial.undo();

            assertEquals(trial.original, trial.text());
            assertEquals(List.of(), Server.differences(before, trial.server.state()));
        }
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void undoKeepsLaterEditsAndTakesBackTheRest(String engine, List<Command> route) throws IOException {
        Trial trial = new Trial(engine, route, EngineContractTest::fromWindows);
        // Changes the settings on each side of ours, and adds one more beside each.
        UnaryOperator<String> later = text -> text.replaceAll(
                "(?m)^(.*)other(\\d+)(.*)" + THEIRS + "(.*)$", "$1other$2$3plum$4\r\n$1added$2$3pear$4");
        trial.configure();
        Files.writeString(trial.file(), later.apply(trial.text()));

        trial.undo();

        assertEquals(nonBlankLines(later.apply(trial.original)), nonBlankLines(trial.text()));
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void noOtherValueReachesADiffAMessageOrAMoreOpenFile(String engine, List<Command> route) throws IOException {
        // JSON can have the operator's settings on the same line as ours.
        Trial trial = new Trial(engine, route, text -> text.startsWith("{") ? text.replace("\n", "") : text);

        String shown = trial.configure();

        for (Map.Entry<String, String> file : trial.server.state().entrySet()) {
            if (file.getValue().matches(".{6}r.. -?\\d+")) {
                byte[] content = Files.readAllBytes(trial.server.local(file.getKey()));
                assertFalse(new String(content, ISO_8859_1).contains(THEIRS), file.getKey());
            }
        }
        shown += trial.undo();
        assertTrue(shown.contains(trial.fixture.file()), shown);
        assertFalse(shown.contains(THEIRS), shown);
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void aHardLinkIsKeptOrTheEditIsRefused(String engine, List<Command> route) throws IOException {
        Trial trial = new Trial(engine, route, text -> text);
        Path otherName = Files.createLink(trial.server.local("/etc/other-name"), trial.file());

        try {
            trial.configure();
        } catch (CdiException refusal) {
            assertEquals(trial.fixture.file(), refusal.findings().get(0).location());
            assertEquals(trial.original, trial.text());
        }

        assertTrue(Files.isSameFile(otherName, trial.file()));
    }

    @ParameterizedTest
    @MethodSource("everyEngineAndRoute")
    void aSymbolicLinkStaysAndItsTargetIsEdited(String engine, List<Command> route) throws IOException {
        Trial trial = new Trial(engine, route, text -> text);
        Files.move(trial.file(), trial.server.local("/etc/managed"));
        trial.server.files().link(trial.fixture.file(), "/etc/managed");
        Map<String, String> before = trial.server.state();

        trial.configure();
        assertTrue(Files.isSymbolicLink(trial.file()));

        trial.undo();
        assertEquals(List.of(), Server.differences(before, trial.server.state()));
    }

    private static List<String> theirLines(String text) {
        return text.lines().filter(line -> line.contains(THEIRS)).toList();
    }

    private static List<String> nonBlankLines(String text) {
        return text.lines().filter(line -> !line.isBlank()).toList();
    }

    private static Set<String> lineEndings(String text) {
        return Pattern.compile("\\R")
                .matcher(text)
                .results()
                .map(ending -> ending.group())
                .collect(Collectors.toSet());
    }
}
