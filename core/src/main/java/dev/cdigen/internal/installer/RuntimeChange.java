package dev.cdigen.internal.installer;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Installation;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Planned changes to the runtime's files. The table is written first, and the engines' configs after the rest.
 *
 * @param table nothing if no program of ours will read one
 * @param programs every other write, in an order in which {@code --gpus} and the runtime work after each
 * @param toRestart the engines that look for one of the new programs only as they start
 */
public record RuntimeChange(
        Optional<TableFile> table, List<Write> programs, List<Finding> findings, List<Installation> toRestart) {
    public static final RuntimeChange NONE = new RuntimeChange(Optional.empty(), List.of(), List.of(), List.of());

    public RuntimeChange {
        // A write that is not needed would still take a lock, in a directory such as /usr/bin.
        programs = Lists.filter(programs, Write::isNeeded);
    }

    /** Returns the write that brings the table up to date, after later writes have changed the specs once more. */
    public List<Write> tableAgain() throws IOException {
        return table.isPresent() ? List.of(table.get().plan(true)) : List.of();
    }

    /** Returns the whole of it, followed by an engine's own change. */
    public Change before(Change engine) throws IOException {
        return joined(engine, transaction(engine).then(engine.transaction()));
    }

    /** Returns an engine's own change, followed by the whole of this. */
    public Change after(Change engine) throws IOException {
        return joined(engine, engine.transaction().then(transaction(engine)));
    }

    /** Returns every write. {@code specsChange} says that earlier writes of the transaction change a spec. */
    public List<Write> writes(boolean specsChange) throws IOException {
        List<Write> first = table.isPresent() ? List.of(table.get().plan(specsChange)) : List.of();
        return Lists.concat(Lists.filter(first, Write::isNeeded), programs);
    }

    private Transaction transaction(Change engine) throws IOException {
        return Transaction.of(engine.transaction().name(), writes(false));
    }

    private Change joined(Change engine, Transaction both) throws IOException {
        List<String> more = Lists.flatMap(toRestart, each -> each.layout().services());
        List<String> services = Lists.concat(engine.restart().services(), more).stream()
                .distinct()
                .toList();
        return new Change(
                both,
                Lists.concat(findings, engine.findings()),
                new Change.Restart(services, engine.restart().ofUser()));
    }
}
