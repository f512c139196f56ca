package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.RuntimeProgram.RUNC;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNTIME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the program reaches the real runtime, and how it refuses. */
class CallsIT {
    private static final String ASKING = Config.asking("0").toString();

    private Installation host;

    @BeforeEach
    void install(@TempDir Path scratch) throws IOException {
        host = new Installation(scratch);
        Files.writeString(host.path("bundle/config.json"), ASKING);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"start create", "--root create state run", "--debug -v", "features", "exec id run", "restore id"
            })
    void otherCommandsChangeNothing(String line) throws IOException {
        assertEquals(new Exec(0, line + "\n", ""), Exec.run(host.call(RUNTIME, (Object[]) line.split(" "))));
        assertEquals(ASKING, host.config());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run id",
                "--systemd-cgroup -root=/r --rootless true create --pid-file -b id",
                "create -b=../bundle id",
                "create id --bundle ../bundle",
                "--cgroup-manager systemd create --bundle /none --config config.json id"
            })
    void findsTheConfigAndKeepsItsMode(String line) throws IOException {
        Path config = host.path("bundle/config.json");
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rw-r-----"));

        assertEquals(new Exec(0, line + "\n", ""), Exec.run(host.call(RUNTIME, (Object[]) line.split(" "))));
        assertNotEquals(ASKING, host.config());
        assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(config)));
    }

    @Test
    void withNoRequestNothingCanStopAStart() throws IOException {
        Files.writeString(host.path("table"), "{\"version\": 1, \"na");
        for (String config : List.of(Config.env().toString(), "not JSON", "{\"process\": 1, \"process\": []}", "")) {
            assertTrue(host.create(RUNTIME, config).requireSuccess().endsWith(" id\n"));
            assertEquals(config, host.config());
        }
        Files.delete(host.path("table"));
        host.create(RUNC, ASKING).requireSuccess();
        assertEquals(ASKING, host.config());
    }

    @Test
    void theRealRuntimeInheritsDescriptorsAndVariablesAndNoOthers() throws IOException {
        host.install(settings -> settings.withRuntimes(List.of("/missing", "/bin/sh")));
        Files.writeString(host.path("bundle/create"), "ls /proc/$$/fd; cat /proc/$$/environ");
        String script = "exec 7</dev/null; exec env -i A=b \"$0\" create";

        String direct = Exec.run(inBundle("sh", "-c", script, "/bin/sh")).requireSuccess();
        Exec wrapped = Exec.run(
                inBundle("sh", "-c", script, host.path("bin/" + RUNTIME).toString()));

        assertEquals(direct, wrapped.requireSuccess());
        assertTrue(direct.contains("7\n") && direct.endsWith("A=b\0"), direct);
        assertNotEquals(ASKING, host.config());
    }

    private ProcessBuilder inBundle(String... line) {
        return new ProcessBuilder(line).directory(host.path("bundle").toFile());
    }

    @Test
    void skipsCopiesOfItselfAndRelativeDirectories() throws IOException {
        Files.createDirectory(host.path("copy"));
        host.program("copy/runc", RuntimeProgram.bytes("x86_64", RuntimeSettings.DEFAULTS));
        Files.createSymbolicLink(host.path("bundle/runc"), Path.of("/bin/false"));
        ProcessBuilder call = host.call(RUNC, "list");
        call.environment().put("PATH", ":.:" + host.path("copy") + ":" + host.path("bin") + ":" + host.path("real"));

        assertEquals("list\n", Exec.run(call).requireSuccess());
    }

    @Test
    void runsTheRuntimeThatItWasToldToWithNoPath() throws IOException {
        host.install(settings -> settings.withRuntimes(List.of("docker-runc", "crun")));
        for (String name : List.of(RUNTIME, RUNC)) {
            ProcessBuilder call = host.call(name, "--version");
            call.environment().clear();
            String version = Exec.run(call).requireSuccess();
            assertTrue(version.startsWith(name.equals(RUNC) ? "runc version" : "crun version"), version);
        }
    }

    @Test
    void aScriptThatCallsItAgainEndsInAMessage() throws IOException {
        Files.delete(host.path("real/runc"));
        host.program("real/runc", ("#!/bin/sh\nexec " + RUNTIME + " \"$@\"\n").getBytes(UTF_8));

        assertRefused("calls this program again", Exec.run(host.call(RUNC, "list")));
    }

    @Test
    void aRefusalIsInTheLogInEitherFormat() throws IOException {
        String message = "cdigen-runtime: unknown device '9???'; use one that 'cdi list' shows,"
                + " or run 'sudo cdi setup' if it is new";

        assertEquals(new Exec(1, "", message + "\n"), host.create(RUNTIME, Config.asking("9\"\\\033")));
        Exec.run(host.call(RUNTIME, "--log=" + host.path("log"), "create", "id"));

        assertEquals(
                List.of("{\"level\":\"error\",\"msg\":\"" + message + "\"}", "level=error msg=\"" + message + "\""),
                Files.readAllLines(host.path("log")));
    }

    @Test
    void aRequestThatCannotBeMetStopsTheStart() throws IOException {
        String table = Files.readString(host.path("table"));
        Files.writeString(host.path("table"), table.replace("/dev/zero", "/dev/gone"));
        assertRefused("/dev/gone is missing or no device node", host.create(RUNTIME, ASKING));
        Files.writeString(host.path("table"), table.replace("\"version\": 1", "\"version\": 2"));
        assertRefused("is not a table of version 1", host.create(RUNTIME, ASKING));
        Files.writeString(host.path("table"), table.substring(0, table.length() - 3));
        assertRefused("is damaged", host.create(RUNTIME, ASKING));
        Files.delete(host.path("table"));
        assertRefused("is missing", host.create(RUNTIME, ASKING));
        assertEquals(ASKING, host.config());
    }

    @Test
    void keysAreReadAsGoReadsThem() throws IOException {
        String odd = ASKING.replace("\"process\"", "\"PROCE\\u017fs\"").replace("NVIDIA_", "NVIDIA\\u005f");
        assertEquals("ctl 0", host.nodesOf(RUNTIME, odd));

        String twice = ASKING.replace("\"hooks\"", "\"Linux\": {}, \"hooks\"");
        assertRefused("the key linux is twice", host.create(RUNTIME, twice));
        String deep = ASKING.replace("\"1.0.2\"", "[".repeat(64) + "]".repeat(64));
        assertRefused("nested over 64 deep", host.create(RUNTIME, deep));
    }

    private static void assertRefused(String reason, Exec run) {
        assertEquals(1, run.exitCode(), run.toString());
        assertEquals("", run.out());
        assertTrue(run.err().contains(reason), run.err());
    }
}
