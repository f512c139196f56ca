package dev.cdigen.spec;

/** How a spec is written. Engines read files whose names end in {@code .json} or {@code .yaml}. */
public enum SpecFormat {
    JSON,
    YAML
}
