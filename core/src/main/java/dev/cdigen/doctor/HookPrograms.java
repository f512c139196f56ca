package dev.cdigen.doctor;

import dev.cdigen.document.Quoted;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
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
import java.util.stream.Stream;

/** Finds hooks that the runtime cannot start on the host, without starting any. */
final class HookPrograms {
    private static final HostPath SHELL = HostPath.of("/bin/sh");
    private static final String LDCONFIG_OPTION = "--ldconfig-path";

    private HookPrograms() {}

    static List<Finding> check(Subject subject, Survey survey) throws IOException {
        Map<String, Hook> programs = new LinkedHashMap<>();
        for (Hook hook : subject.all(ContainerEdits::hooks)) {
            // A startContainer hook's program is the image's.
            if (!hook.hookName().equals("startContainer")) {
                programs.putIfAbsent(hook.path(), hook);
                ldconfig(hook).ifPresent(path -> programs.putIfAbsent(path, hook));
            }
        }
        programs.keySet().removeIf(path -> !path.startsWith("/"));
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<String, Hook> program : programs.entrySet()) {
            fault(HostPath.of(program.getKey()), survey)
                    .ifPresent(fault -> findings.add(Code.HOOK_UNUSABLE.at(
                            subject.locate(program.getValue()),
                            "a " + program.getValue().hookName() + " hook runs " + Phrases.visible(program.getKey())
                                    + ", which " + fault,
                            "install a working one there, or " + subject.regenerate())));
        }
        return findings;
    }

    /** Returns the program that NVIDIA's cache hook is told to run. Its older spelling has an {@code @} in front. */
    private static Optional<String> ldconfig(Hook hook) {
        List<String> words = hook.args().stream()
                .flatMap(argument -> Stream.of(argument.split("=", 2)))
                .toList();
        int at = words.indexOf(LDCONFIG_OPTION);
        return at < 0
                ? Optional.empty()
                : words.stream().skip(at + 1L).findFirst().map(path -> path.replaceFirst("^@", ""));
    }

    private static Optional<String> fault(HostPath path, Survey survey) throws IOException {
        Optional<Resolved> file = survey.find(path);
        if (file.isEmpty()) {
            return survey.lacks(path) ? Optional.of("does not exist") : Optional.empty();
        }
        if (!file.get().status().isExecutable()) {
            return Optional.of(file.get().status().isFile() ? "lacks execute permission" : "is not a file");
        }
        // The shell shows what this host runs. Without one, this is a partial copy that holds no interpreters.
        Optional<Resolved> shell =
                survey.peek(SHELL).filter(found -> found.status().isFile());
        Optional<Elf> usual = shell.isEmpty() ? Optional.empty() : survey.elf(shell.get());
        return usual.isEmpty() ? Optional.empty() : formatFault(file.get(), usual.get(), survey);
    }

    private static Optional<String> formatFault(Resolved file, Elf usual, Survey survey) throws IOException {
        Optional<Elf> elf = survey.elf(file);
        if (elf.isPresent()) {
            return elf.get().bits() == usual.bits() && !elf.get().fits(usual)
                    ? Optional.of("is built for another processor")
                    : missingInterpreter(elf.get().interpreter(), survey);
        }
        Optional<String> text = survey.text(file);
        if (text.isEmpty()) {
            return Optional.empty();
        }
        // The kernel ends the name only at a blank or a line feed, so a carriage return is part of it.
        Matcher shebang = Pattern.compile("#![ \t]*([^ \t\n]+)").matcher(text.get());
        return shebang.lookingAt()
                ? missingInterpreter(shebang.group(1), survey)
                : Optional.of("is neither a program nor a script that starts with #!");
    }

    private static Optional<String> missingInterpreter(String path, Survey survey) throws IOException {
        return path.startsWith("/") && survey.lacks(HostPath.of(path))
                ? Optional.of("needs the missing interpreter " + Quoted.of(path))
                : Optional.empty();
    }
}
