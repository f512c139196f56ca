package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reports what the merge hook left undone in running containers, since engines drop a successful hook's output. */
final class HookLogs {
    private static final HostPath PROCESSES = HostPath.of("/proc");
    private static final String LOG = "root/dev/" + MergeHook.PROGRAM + ".log";
    private static final String PREFIX = MergeHook.PROGRAM + ": ";

    /** A container can write what it likes in its log. */
    private static final int MAX_BYTES = 500;

    private static final int MAX_FINDINGS = 10;

    private HookLogs() {}

    /** Returns one finding for each distinct first reason. */
    static List<Finding> check(Examination examination) throws IOException {
        Optional<Path> processes = examination.host().machine().localPath(PROCESSES);
        Map<String, Finding> byReason = new LinkedHashMap<>();
        for (String process :
                processes.isEmpty() ? List.<String>of() : examination.host().peekList(PROCESSES)) {
            firstReason(processes.orElseThrow().resolve(process).resolve(LOG))
                    .ifPresent(reason -> byReason.putIfAbsent(
                            reason,
                            Code.HOOK_INCOMPLETE.at(
                                    PROCESSES.append(process).append(LOG),
                                    "in the container of process " + process + ": " + Phrases.visible(reason),
                                    "if the container needs that, correct its image or volumes and start it again")));
        }
        return byReason.values().stream().limit(MAX_FINDINGS).toList();
    }

    private static Optional<String> firstReason(Path log) {
        if (!Files.isRegularFile(log, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(log, LinkOption.NOFOLLOW_LINKS)) {
            return Text.decode(in.readNBytes(MAX_BYTES))
                    .lines()
                    .filter(line -> line.startsWith(PREFIX))
                    .map(line -> line.substring(PREFIX.length()))
                    .findFirst();
        } catch (IOException containerEnded) {
            return Optional.empty();
        }
    }
}
