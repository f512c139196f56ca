package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs that overlap take turns, although each deletes files and directories that the other is looking at. */
class ConcurrentSetupTest {
    private static final int ROUNDS = 40;

    @TempDir
    Path scratch;

    @Test
    void setupsThatRaceUndosAllSucceedAndLeaveNoFile() throws Exception {
        Server server = Server.in(scratch).withCdi().withDocker("26.1.5").withToolkit();
        Map<String, String> before = server.state();
        Setup setup = Cdi.setup(server.files());

        FutureTask<Void> setups = new FutureTask<>(() -> {
            for (int round = 0; round < ROUNDS; round++) {
                setup.plan(SetupOptions.defaults()).apply();
            }
            return null;
        });
        Thread thread = new Thread(setups);
        thread.start();
        try {
            while (!setups.isDone()) {
                setup.planUndo().apply();
            }
        } finally {
            thread.join();
        }
        setups.get();
        setup.planUndo().apply();

        Map<String, String> after = server.state();
        after.entrySet().removeIf(entry -> entry.getValue().equals("directory") && !before.containsKey(entry.getKey()));
        assertEquals(List.of(), Server.differences(before, after));
    }
}
