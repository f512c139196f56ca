package dev.cdigen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.cdigen.host.Host;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import dev.cdigen.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs the Java that each release's manual shows. The calls are kept as resources, in {@code
 * release-VERSION/Manual.java}, so that no refactoring renames them along with the library.
 */
class ReleasedManualTest {
    @TempDir
    Path scratch;

    @TestFactory
    Stream<DynamicTest> manualOf010() throws Exception {
        return examples("0.1.0");
    }

    @TestFactory
    Stream<DynamicTest> manualOf020() throws Exception {
        return examples("0.2.0");
    }

    private Stream<DynamicTest> examples(String release) throws Exception {
        Path source = Project.ROOT.resolve("core/src/test/resources/release-" + release + "/Manual.java");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int result = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-d", scratch.toString(), source.toString());
        assertEquals(0, result, errors.toString(UTF_8));

        URLClassLoader loader = new URLClassLoader(
                new URL[] {scratch.toUri().toURL()}, getClass().getClassLoader());
        return Stream.of(loader.loadClass("Manual").getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && method.getReturnType() == void.class)
                .sorted(Comparator.comparing(Method::getName))
                .map(example -> dynamicTest(example.getName(), () -> run(example)));
    }

    private void run(Method example) throws Throwable {
        FakeHost host = newHost();
        try {
            example.invoke(example.getDeclaringClass()
                    .getConstructor(Host.class, Path.class)
                    .newInstance(host, host.root()));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Returns a host with two GPUs, Docker, containerd and NVIDIA's toolkit, an OCI config and an unpacked image. */
    private FakeHost newHost() throws IOException {
        String loader = "/lib64/ld-linux-x86-64.so.2";
        return Server.in(scratch)
                .withCdi()
                .withDocker("26.1.5")
                .withContainerd("1.7.24", "version = 2\n")
                .files()
                .script("/usr/bin/nvidia-container-runtime", "#!/bin/sh\n")
                .script("/usr/bin/nvidia-cdi-hook", "#!/bin/sh\n")
                .file("/base.json", "{\"ociVersion\": \"1.0.2\"}")
                .elf("/image/bin/sh", FakeElf.program(loader, "libc.so.6"))
                .elf("/image" + loader, FakeElf.library("ld-linux-x86-64.so.2"))
                .elf("/image/lib64/libc.so.6", FakeElf.library("libc.so.6"));
    }
}
