package dev.cdigen.spec;

import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Gives a part of a spec the equality and the text of a record, which it cannot be, since CDI keeps adding fields. */
abstract class Value {
    private final String names;

    /** Takes the names of the {@link #fields}, with a space between them. */
    Value(String names) {
        this.names = names;
    }

    abstract List<?> fields();

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Value that && names.equals(that.names) && fields().equals(that.fields());
    }

    @Override
    public int hashCode() {
        return fields().hashCode();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", getClass().getSimpleName() + "[", "]");
        Iterator<?> values = fields().iterator();
        for (String name : names.split(" ", -1)) {
            text.add(name + "=" + values.next());
        }
        return text.toString();
    }
}
