package dev.cdigen.internal.engine;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Optional;

/**
 * Which CDI versions an engine's releases read, by the CDI library that each release's {@code go.mod} pins.
 *
 * @param rows in rising order of release; each holds until the next
 */
public record CdiReleases(List<Row> rows) {
    /** From {@code release} on, the engine reads specs up to {@code newest}. */
    public record Row(String release, CdiVersion newest) {}

    static CdiReleases from(String release, CdiVersion newest) {
        return new CdiReleases(List.of(new Row(release, newest)));
    }

    CdiReleases then(String release, CdiVersion newest) {
        return new CdiReleases(Lists.concat(rows, List.of(new Row(release, newest))));
    }

    /** Returns the first release that has CDI. */
    public ReleaseNumber first() {
        return new ReleaseNumber(rows.get(0).release());
    }

    /** Returns the newest version that a release reads; nothing if it has no CDI. */
    public Optional<CdiVersion> newestReadBy(ReleaseNumber release) {
        return rows.stream()
                .filter(row -> release.isAtLeast(row.release()))
                .map(Row::newest)
                .reduce((earlier, later) -> later);
    }
}
