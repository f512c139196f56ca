package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The container's cache and memory bandwidth class under {@code resctrl}. It needs CDI 0.7.0. */
public final class IntelRdt extends Value {
    private final @Nullable String closId;
    private final @Nullable String l3CacheSchema;
    private final @Nullable String memBwSchema;
    private final @Nullable List<String> schemata;
    private final boolean enableMonitoring;

    private IntelRdt(Builder builder) {
        super("closId l3CacheSchema memBwSchema schemata enableMonitoring");
        closId = builder.closId;
        l3CacheSchema = builder.l3CacheSchema;
        memBwSchema = builder.memBwSchema;
        schemata = builder.schemata;
        enableMonitoring = builder.enableMonitoring;
    }

    public static Builder builder() {
        return new Builder();
    }

    public Optional<String> closId() {
        return Optional.ofNullable(closId);
    }

    public Optional<String> l3CacheSchema() {
        return Optional.ofNullable(l3CacheSchema);
    }

    public Optional<String> memBwSchema() {
        return Optional.ofNullable(memBwSchema);
    }

    /** Returns the lines of the {@code schemata} file. Even an empty list needs CDI 1.1.0. */
    public Optional<List<String>> schemata() {
        return Optional.ofNullable(schemata);
    }

    public boolean enableMonitoring() {
        return enableMonitoring;
    }

    @Override
    List<?> fields() {
        return Arrays.asList(closId, l3CacheSchema, memBwSchema, schemata, enableMonitoring);
    }

    /** Every field is optional. A method throws {@link IllegalArgumentException} for a value that engines refuse. */
    public static final class Builder {
        private @Nullable String closId;
        private @Nullable String l3CacheSchema;
        private @Nullable String memBwSchema;
        private @Nullable List<String> schemata;
        private boolean enableMonitoring;

        private Builder() {}

        public Builder closId(String closId) {
            this.closId = Rules.requireClosId(Rules.requireNonEmpty("closID", closId));
            return this;
        }

        public Builder l3CacheSchema(String schema) {
            l3CacheSchema = Rules.requireNonEmpty("l3CacheSchema", schema);
            return this;
        }

        public Builder memBwSchema(String schema) {
            memBwSchema = Rules.requireNonEmpty("memBwSchema", schema);
            return this;
        }

        /** Needs CDI 1.1.0. */
        public Builder schemata(List<String> lines) {
            schemata = List.copyOf(lines);
            return this;
        }

        /** Needs CDI 1.1.0 if true. */
        public Builder enableMonitoring(boolean enable) {
            enableMonitoring = enable;
            return this;
        }

        public IntelRdt build() {
            return new IntelRdt(this);
        }
    }
}
