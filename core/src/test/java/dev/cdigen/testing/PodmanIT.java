package dev.cdigen.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodmanIT {
    private static final String SPEC = """
            {"cdiVersion": "0.5.0", "kind": "example.com/card", "devices": [{"name": "one", "containerEdits": {
              "deviceNodes": [{"path": "/dev/card"}],
              "mounts": [{"hostPath": "/nix/store/card/note", "containerPath": "/note", "options": ["bind"]}]}}]}
            """;

    @ParameterizedTest
    @CsvSource({"runc, /etc/cdi/card.json", "crun, /var/run/cdi/card.json"})
    void showsAnImitationHostToPodmanAlone(String runtime, String spec, @TempDir Path scratch) throws IOException {
        FakeHost host = FakeHost.in(Files.createDirectory(scratch.resolve("host")))
                .file("/nix/store/card/note", "hello\n")
                .file("/lib/libcard.so", "")
                .node("/dev/card");
        Path image = Podman.busybox(scratch.resolve("image"));

        Exec run = Podman.in(scratch)
                .runtime(runtime)
                .host(host)
                .file(spec, SPEC)
                .run(image, "example.com/card=one", "sh", "-c", "cat /note; stat -c %F /dev/card");

        assertEquals("hello\ncharacter special file\n", run.requireSuccess());
        for (String path : List.of(spec, "/nix/store/card", "/lib/libcard.so", "/dev/card", image + "/note")) {
            assertFalse(Files.exists(Path.of(path)), path);
        }
    }
}
