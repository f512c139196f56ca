package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.Installation.meaning;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNTIME;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The program gives the same config as {@code cdi inject}. Values come from small sets, so that they collide. */
class SameAsInjectIT {
    private static final long SEED = Long.getLong("cdigen.fuzz.seed", 1);
    private static final int ROUNDS = 300;

    private final Random random = new Random(SEED);
    private Installation host;

    @BeforeEach
    void install(@TempDir Path scratch) throws IOException {
        host = new Installation(scratch);
    }

    @Test
    void forRandomSpecsAndConfigs() throws IOException {
        for (int round = 0; round < ROUNDS; round++) {
            host.specs(spec("a.com/xx"), spec("b.com/yy"));
            List<String> devices = new ArrayList<>(List.of("a.com/xx=p", "a.com/xx=q", "b.com/yy=p", "b.com/yy=q"));
            Collections.shuffle(devices, random);
            devices = devices.subList(0, 1 + random.nextInt(4));
            String config = config(String.join(",", devices));

            host.create(RUNTIME, config).requireSuccess();

            assertEquals(meaning(host.inject(config, devices)), meaning(host.config()), "round " + round);
        }
    }

    @Test
    void forTheKeptTableOfVersion1() throws IOException {
        Files.copy(
                RuntimeTableTest.KEPT.resolve("spec.json"),
                host.path("cdi/0.json"),
                StandardCopyOption.REPLACE_EXISTING);
        Files.copy(RuntimeTableTest.KEPT.resolve("table"), host.path("table"), StandardCopyOption.REPLACE_EXISTING);
        String config = Config.asking("all").toString();

        host.create(RUNTIME, config).requireSuccess();

        assertEquals(
                meaning(host.inject(config, List.of("nvidia.com/gpu=0", "nvidia.com/gpu=1"))), meaning(host.config()));
    }

    @Test
    void onAarch64() throws IOException {
        Path program = host.program(
                "arm", RuntimeProgram.bytes("aarch64", host.settings().withRuntimes(List.of("/bin/echo"))));
        String config = Config.asking("all").toString();
        Files.writeString(host.path("bundle/config.json"), config);

        Exec run = Exec.run("qemu-aarch64-static", program, "create", "-b", host.path("bundle"));

        assertEquals("create -b " + host.path("bundle") + "\n", run.requireSuccess());
        assertEquals(meaning(host.inject(config, List.of("nvidia.com/gpu=all"))), meaning(host.config()));
    }

    private Spec spec(String kind) {
        return Spec.builder(kind)
                .edits(edits().build())
                .addDevice(Device.of("p", edits().addEnv("P=1").build()))
                .addDevice(Device.of("q", edits().addDeviceNode(node()).build()))
                .build();
    }

    private ContainerEdits.Builder edits() {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        some(this::variable).forEach(edits::addEnv);
        some(this::node).forEach(edits::addDeviceNode);
        some(() -> Mount.of("/source \"é\"", destination(), some(() -> pick("ro", "bind"))))
                .forEach(edits::addMount);
        some(() -> Hook.of(pick("prestart", "createContainer", "poststop"), "/hook", some(this::variable), List.of()))
                .forEach(edits::addHook);
        some(() -> pick(0, 5, 44)).forEach(gid -> edits.addGid(gid));
        if (random.nextInt(6) == 0) {
            edits.intelRdt(IntelRdt.builder().closId(pick("a", "b")).build());
        }
        if (random.nextInt(6) == 0) {
            edits.addNetDevice(NetDevice.of(pick("eth0", "ETH0"), pick("a", "b")));
        }
        return edits;
    }

    private DeviceNode node() {
        DeviceNode.Builder node = DeviceNode.builder(pick("/dev/zero", "/dev/full"));
        List<Runnable> numbers = List.of(
                () -> {},
                () -> node.hostPath("/dev/null").type("c"),
                () -> node.major(7).minor(300),
                () -> node.type("p"),
                () -> node.type(pick("b", "c", "u")).major(195).minor(2).hostPath(pick("/dev/null", "/missing")));
        numbers.get(random.nextInt(numbers.size())).run();
        List<Runnable> details = List.of(
                () -> node.fileMode(0640),
                () -> node.uid(pick(0, 9)),
                () -> node.gid(pick(0, 9)),
                () -> node.permissions(pick("rw", "none")));
        some(() -> details.get(random.nextInt(details.size()))).forEach(Runnable::run);
        return node.build();
    }

    private String config(String devices) {
        String env = list(() -> '"' + variable().replace("B", "\\u0042") + '"')
                .replace("[", "[\"NVIDIA_VISIBLE_DEVICES=" + devices + "\",")
                .replace(",]", "]");
        String user = object(
                member("uid", pick("0", "1000")),
                member("gid", pick("0", "7")),
                member("additionalGids", list(() -> pick("5", "6"))));
        String linux = object(
                member("devices", list(() -> "{\"path\": \"" + pick("/dev/zero", "\\/dev/full", "/dev/x") + "\"}")),
                member("resources", object(member("devices", list(() -> "{\"allow\": false}")))),
                member("netDevices", object(member("eth0", "{}"))),
                member("intelRdt", "{\"closID\": \"old\"}"));
        return object(
                "\"ociVersion\": \"1.0.2\", \"unknown\": [1.50, {\"mounts\": \"}\"}]",
                "\"process\": " + object("\"env\": " + env, member("user", user)),
                member("mounts", list(() -> "{\"destination\": \"" + destination() + "\"}")),
                member("hooks", object(member("prestart", list(() -> "{\"path\": \"/old\"}")))),
                member("linux", linux));
    }

    private String variable() {
        return pick("A", "B", "AB") + "=" + pick("", "1", "x=y");
    }

    private String destination() {
        return pick("/", "/a", "/a/", "/a/b", "/a/b/c", "//a/./b", "/a/../b", "/../c", "a", "a/b", "/é");
    }

    /** Returns a member, a null one, or none. */
    private String member(String name, String value) {
        return pick("", '"' + name + "\": null", '"' + name + "\":" + value, '"' + name + "\" :\n" + value);
    }

    private String object(String... members) {
        List<String> present = new ArrayList<>(List.of(members));
        present.removeIf(String::isEmpty);
        Collections.shuffle(present, random);
        return present.stream().collect(joining(",", pick("{", " {\n\t"), pick("}", " } ")));
    }

    private String list(Supplier<String> element) {
        return some(element).stream().collect(joining(pick(",", " , "), "[", "]"));
    }

    private <T> List<T> some(Supplier<T> element) {
        return Stream.generate(element).limit(random.nextInt(4)).toList();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
