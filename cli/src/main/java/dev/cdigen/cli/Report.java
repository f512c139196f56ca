package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.finding.Spelling;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Members;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What a command did and found, printed as text or JSON, with the exit code that follows from it. */
final class Report {
    private static final List<Severity> GRAVEST_FIRST = List.of(Severity.ERROR, Severity.WARNING, Severity.NOTE);

    private final boolean json;
    private final boolean quiet;
    private final Spelling spelling;
    private final FindingText findingText;
    private final List<Finding> findings = new ArrayList<>();
    private final Set<Finding> printed = new HashSet<>();
    private final Set<String> changedFiles = new LinkedHashSet<>();
    private final List<String> output = new ArrayList<>();
    private final StringBuilder diff = new StringBuilder();
    private final List<Members> members = new ArrayList<>();
    private boolean strict;
    private boolean changed;
    private boolean restartRequired;
    private boolean temporary;
    private boolean checkFailed;
    private boolean keepsNotes;

    Report(boolean json, boolean strict, boolean quiet, CommandLineSpelling spelling) {
        this.json = json;
        this.strict = strict;
        this.quiet = quiet;
        this.spelling = spelling;
        this.findingText = new FindingText(spelling);
    }

    void failOnWarnings() {
        strict = true;
    }

    /** Has notes printed even beside errors, for a command whose findings are its result. */
    void keepNotes() {
        keepsNotes = true;
    }

    void add(Finding finding) {
        findings.add(finding.spelled(spelling));
    }

    void add(List<Finding> more) {
        more.forEach(this::add);
    }

    void refuse(CdiException refusal) {
        add(refusal.findings());
        temporary = refusal.isTemporary();
    }

    /** Returns whether the findings so far fail the command. */
    boolean failed() {
        return findings.stream().anyMatch(this::fails);
    }

    private boolean fails(Finding finding) {
        return finding.severity() == Severity.ERROR || (strict && finding.severity() == Severity.WARNING);
    }

    /** Adds text for people to standard output, unless that is JSON. Control characters are escaped. */
    void print(String text) {
        output.add(Terminal.lines(text));
    }

    /** Adds a spec, manifest or other document, to the byte, unless the command has {@link #failed}: a pipe would take it. */
    void printResult(String text) {
        if (!failed()) {
            output.add(text);
        }
    }

    /** Adds members of the command's own to the JSON object. */
    void addMembers(Members own) {
        members.add(own);
    }

    /** Applies a change, as the options say. Does nothing once the command has {@link #failed}. */
    void write(FileChange change, WriteFlags options) throws IOException {
        if (failed()) {
            return;
        }
        if (options.writes()) {
            change.apply();
        }
        if (change.isNeeded()) {
            describe(change.parts(), options);
        } else {
            print(Terminal.oneLine(change.name()) + " is up to date\n");
        }
    }

    /** Carries out a plan for an engine, as the options say, unless its findings fail the command. */
    void write(String engine, Plan plan, WriteFlags options) throws IOException {
        if (!admit(plan.findings())) {
            return;
        }
        Plan done = options.writes() ? plan.apply() : plan;
        describe(done.changes(), options);
        if (!done.isNeeded() && !failed()) {
            print(engine + "'s config is up to date; no restart is needed\n");
        }
        done.restartCommand()
                .ifPresent(command ->
                        adviseRestart(String.join(" and ", done.servicesToRestart()), " " + command, options));
    }

    /**
     * Adds a plan's findings, and returns whether to go on with it. An edit that an undo cannot take back fails the
     * command, but the rest is still undone.
     */
    boolean admit(List<Finding> ofPlan) {
        add(ofPlan);
        return findings.stream()
                .filter(this::fails)
                .allMatch(finding -> finding.severity() == Severity.ERROR
                        && (Code.UNDO_EDIT_KEPT.matches(finding) || Code.EDIT_NOT_UNDONE.matches(finding)));
    }

    private void adviseRestart(String what, String how, WriteFlags options) {
        restartRequired = true;
        print(
                options.writes()
                        ? "restart " + what + " for this to take effect:" + how + "\n"
                        : what + " would need a restart\n");
    }

    /** Says which systemd services must be restarted for the changes to take effect. */
    void adviseRestart(List<String> services, WriteFlags options) {
        for (String service : services) {
            adviseRestart(service, "\n" + findingText.asRoot("systemctl restart " + service), options);
        }
    }

    /** Reports those of the changes that have been made, or under {@code --check} would be. */
    void describe(List<FileChange> changes, WriteFlags options) {
        List<FileChange> needed = changes.stream().filter(FileChange::isNeeded).toList();
        Set<String> removed = removedFiles(needed);
        for (FileChange change : needed) {
            boolean first = !changedFiles.contains(change.name());
            note(change, options);
            if (first) {
                String verb = removed.contains(change.name()) ? "remove" : "change";
                print((options.writes() ? verb + "d " : "would " + verb + " ") + Terminal.oneLine(change.name())
                        + "\n");
            }
        }
    }

    /** Returns the names of the files that are gone once all the changes have been made. */
    static Set<String> removedFiles(List<FileChange> changes) {
        Set<String> removed = new HashSet<>();
        for (FileChange change : changes) {
            if (change.removes()) {
                removed.add(change.name());
            } else {
                removed.remove(change.name());
            }
        }
        return removed;
    }

    /** Counts a change and shows any diff, but prints no line for it. */
    void note(FileChange change, WriteFlags options) {
        noteChange(options);
        changedFiles.add(change.name());
        if (options.showsDiff()) {
            String text = change.diff();
            diff.append(text);
            print(text);
        }
    }

    /** Counts a change to anything, such as a service. */
    void noteChange(WriteFlags options) {
        changed = true;
        checkFailed |= options.failsOnChange();
    }

    /** Prints the warnings so far at once, since a kill during the work ahead would lose them. JSON has them at the end. */
    void printWarnings(PrintWriter err) {
        if (!json) {
            printFindings(err, false);
        }
    }

    private void printFindings(PrintWriter err, boolean withNotes) {
        for (Finding finding : findings) {
            boolean wanted = quiet ? fails(finding) : withNotes || finding.severity() != Severity.NOTE;
            if (wanted && printed.add(finding)) {
                findingText.lines(finding).forEach(err::println);
            }
        }
        err.flush();
    }

    int finish(PrintWriter out, PrintWriter err) {
        if (failed()) {
            findings.sort(Comparator.comparing(finding -> GRAVEST_FIRST.indexOf(finding.severity())));
        }
        if (json) {
            writeJson(out);
        } else {
            // A refusal has done nothing, so its notes would only hide the reason.
            printFindings(err, !failed() || changed || keepsNotes);
            output.forEach(out::print);
        }
        if (failed()) {
            return temporary ? ExitCode.NOT_READY : ExitCode.FAILED;
        }
        return checkFailed ? ExitCode.WOULD_CHANGE : ExitCode.DONE;
    }

    private void writeJson(PrintWriter out) {
        Members object = Members.with("changed", changed)
                .and("files", changedFiles)
                .and("diff", diff)
                .and("restartRequired", restartRequired)
                .and("findings", Lists.map(findings, this::toJson));
        members.forEach(object::andAll);
        out.println(Terminal.oneLine(Json.compact(object)));
    }

    private Members toJson(Finding finding) {
        return Members.with("code", finding.code())
                .and("severity", finding.severity().name().toLowerCase(Locale.ROOT))
                .and("location", finding.location())
                .and("message", finding.message())
                .and("fix", finding.fix())
                .and("paste", findingText.toPaste(finding));
    }
}
