package dev.cdigen.cli;

import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Options that belong together under one heading. Help lists them in the order of their fields. */
class Flags {
    /** A shorter list reads better without headings. */
    private static final int MAX_UNGROUPED = 16;

    private record Entry(String heading, Flag<?> flag) {}

    private final String heading;
    private final List<Entry> entries = new ArrayList<>();

    Flags(String heading) {
        this.heading = heading;
    }

    final <T> Flag<T> add(Flag<T> flag) {
        entries.add(new Entry(heading, flag));
        return flag;
    }

    /** Adds the flag of a row in the table of options. A switch has an empty {@code operand}. */
    final Flag<?> add(Key<?> key, String operand, String description) {
        return add(Flag.of(key, operand, description));
    }

    /** Adds another group's options, under their own heading. */
    final <G extends Flags> G include(G group) {
        entries.addAll(((Flags) group).entries);
        return group;
    }

    /** Adds another group's options, of which the help shows only those named. */
    final <G extends Flags> G includeShowing(G group, String... names) {
        ((Flags) group)
                .entries.stream()
                        .<Flag<?>>map(Entry::flag)
                        .filter(flag -> !List.of(names).contains(flag.name()))
                        .forEach(Flag::rare);
        return include(group);
    }

    final void declareIn(CommandSpec command) {
        long common = entries.stream().filter(entry -> !entry.flag().isRare()).count();
        Map<String, List<OptionSpec>> byHeading = new LinkedHashMap<>();
        for (Entry entry : entries) {
            OptionSpec option = entry.flag().declare(command.options().size());
            command.addOption(option);
            if (!option.hidden() && !entry.flag().isRare()) {
                byHeading
                        .computeIfAbsent(
                                common > MAX_UNGROUPED ? entry.heading() : "Options", title -> new ArrayList<>())
                        .add(option);
            }
        }
        Map<String, IHelpSectionRenderer> sections = command.usageMessage().sectionMap();
        sections.remove(UsageMessageSpec.SECTION_KEY_PARAMETER_LIST);
        sections.put(
                UsageMessageSpec.SECTION_KEY_OPTION_LIST,
                help -> HelpText.of(help, byHeading, common < entries.size()));
    }

    /**
     * Takes the values from the command line, which has been parsed.
     *
     * @throws UsageException if one is not of its option's kind
     */
    final void readValues() {
        try {
            entries.forEach(entry -> entry.flag().readValues());
            optionValues();
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** Returns the rows of the table of options whose flags were given, with their values. */
    final OptionValues optionValues() {
        OptionValues values = OptionValues.NONE;
        for (Flag<?> flag : given()) {
            values = flag.addTo(values);
        }
        return values;
    }

    /** Returns the options that were given. */
    final List<Flag<?>> given() {
        return entries.stream().<Flag<?>>map(Entry::flag).filter(Flag::isGiven).toList();
    }
}
