package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.FirstFew;
import dev.cdigen.internal.text.Quoted;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Wording that several checks share. */
final class Phrases {
    private Phrases() {}

    static String some(Collection<?> items) {
        return FirstFew.of(items.stream().map(Phrases::visible).toList());
    }

    /** Returns one finding for all the faults of one kind, if there are any, at the first one's part of the spec. */
    static List<Finding> stale(ExaminedSpec spec, Map<String, ?> faults, String lead, String fix) {
        return faults.values().stream()
                .limit(1)
                .map(first -> Code.SPEC_STALE.at(spec.locate(first), lead + some(faults.keySet()), fix))
                .toList();
    }

    /** Quotes a spec's text if it has a stray blank or a control character, which is then likely to be the fault. */
    static String visible(Object item) {
        String text = item.toString();
        return text.equals(text.strip()) && text.chars().noneMatch(Character::isISOControl) ? text : Quoted.of(text);
    }
}
