package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.ldso.NvidiaHookCall;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that the runtime could execute each hook's program. It runs none of them. */
final class HookPrograms {
    private static final HostPath SHELL = HostPath.of("/bin/sh");

    private HookPrograms() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        Map<String, Hook> programs = new LinkedHashMap<>();
        for (Hook hook : spec.all(ContainerEdits::hooks)) {
            // A startContainer hook's program is the image's.
            if (!hook.hookName().equals("startContainer")) {
                programs.putIfAbsent(hook.path(), hook);
                new NvidiaHookCall(hook).ldconfig().ifPresent(path -> programs.putIfAbsent(path, hook));
            }
        }
        programs.keySet().removeIf(path -> !path.startsWith("/"));
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<String, Hook> program : programs.entrySet()) {
            fault(HostPath.of(program.getKey()), examination.host())
                    .ifPresent(fault -> findings.add(Code.HOOK_UNUSABLE.at(
                            spec.locate(program.getValue()),
                            "a " + program.getValue().hookName() + " hook runs " + Phrases.visible(program.getKey())
                                    + ", which " + fault,
                            "install a working one there, or " + regenerate(spec, program.getValue(), examination))));
        }
        return findings;
    }

    /** Returns the fix. Regenerating restores only the merge hook, so other specs must change loader. */
    private static String regenerate(ExaminedSpec spec, Hook hook, Examination examination) {
        return MergeHook.isCalledBy(hook)
                ? examination.regenerate(spec)
                : examination.regenerate(spec, Option.LOADER.with(Loader.MOUNTS));
    }

    /** Returns why the program cannot start, as the end of a sentence. */
    static Optional<String> fault(HostPath path, VisibleHost host) throws IOException {
        Optional<Resolved> file = host.find(path);
        if (file.isEmpty()) {
            return host.lacks(path) ? Optional.of("does not exist") : Optional.empty();
        }
        if (!file.get().status().isExecutable()) {
            return Optional.of(file.get().status().isFile() ? "lacks execute permission" : "is not a file");
        }
        // The shell gives the host's architecture. A root without one is a partial copy, so interpreters are not
        // checked.
        Optional<Resolved> shell =
                host.peek(SHELL).filter(found -> found.status().isFile());
        Optional<Elf> shellElf = shell.isEmpty() ? Optional.empty() : host.elf(shell.get());
        return shellElf.isEmpty() ? Optional.empty() : formatFault(file.get(), shellElf.get(), host);
    }

    private static Optional<String> formatFault(Resolved file, Elf shellElf, VisibleHost host) throws IOException {
        Optional<Elf> elf = host.elf(file);
        if (elf.isPresent()) {
            return elf.get().bits() == shellElf.bits() && !elf.get().fits(shellElf)
                    ? Optional.of("is built for another processor")
                    : missingInterpreter(elf.get().interpreter(), host);
        }
        Optional<String> text = host.text(file);
        if (text.isEmpty()) {
            return Optional.empty();
        }
        // The kernel ends the name only at a blank or a line feed, so a carriage return is part of it.
        Matcher shebang = Pattern.compile("#![ \t]*([^ \t\n]+)").matcher(text.get());
        return shebang.lookingAt()
                ? missingInterpreter(shebang.group(1), host)
                : Optional.of("is neither a program nor a script that starts with #!");
    }

    private static Optional<String> missingInterpreter(String path, VisibleHost host) throws IOException {
        return path.startsWith("/") && host.lacks(HostPath.of(path))
                ? Optional.of("needs the missing interpreter " + Quoted.of(path))
                : Optional.empty();
    }
}
