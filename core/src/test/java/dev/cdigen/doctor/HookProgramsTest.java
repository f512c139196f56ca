package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.hook;
import static dev.cdigen.doctor.Clinic.otherVendor;
import static dev.cdigen.doctor.Clinic.withSpecPlus;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class HookProgramsTest {
    private static final String LOADER = "/lib64/ld-linux-x86-64.so.2";

    private final FakeHost host = otherVendor("hooks: [{hookName: createContainer, path: /opt/hook}]")
            .elf("/bin/sh", FakeElf.program(LOADER))
            .elf(LOADER, FakeElf.library("ld-linux-x86-64.so.2"));

    private static void assertFault(String fault, FakeHost host) throws IOException {
        assertEquals(List.of("hook-unusable: a createContainer hook runs /opt/hook, which " + fault), alarms(host));
    }

    @Test
    void programsAndScriptsThatCanRunPass() throws IOException {
        assertEquals(List.of(), alarms(host.elf("/opt/hook", FakeElf.program(LOADER))));
        assertEquals(List.of(), alarms(host.script("/opt/hook", "#! /bin/sh -e\n")));
    }

    @Test
    void hookThatIsMissingOrNotExecutableIsNamed() throws IOException {
        assertFault("does not exist", host);
        assertFault("lacks execute permission", host.file("/opt/hook", "#!/bin/sh\n"));
        assertFault("is not a file", host.directory("/opt/hook"));
    }

    @Test
    void hookThatTheKernelWouldRefuseIsNamed() throws IOException {
        assertFault(
                "is built for another processor",
                host.elf("/opt/hook", FakeElf.program(LOADER).machine(Elf.AARCH64)));
        assertFault(
                "needs the missing interpreter \"/nix/ld.so\"", host.elf("/opt/hook", FakeElf.program("/nix/ld.so")));
        assertFault("needs the missing interpreter \"/bin/sh\\u000D\"", host.script("/opt/hook", "#!/bin/sh\r\n"));
        assertFault("is neither a program nor a script that starts with #!", host.script("/opt/hook", "echo\n"));
    }

    @Test
    void ldconfigThatWasCollectedFromTheStoreIsNamed() throws IOException {
        FakeHost gpus = withSpecPlus(
                desktop(),
                edits -> edits.addHook(hook("update-ldcache", "--ldconfig-path=/nix/store/old/bin/ldconfig")));

        assertEquals(
                List.of("hook-unusable: a createContainer hook runs /nix/store/old/bin/ldconfig, which does not exist"),
                alarms(gpus));
    }
}
