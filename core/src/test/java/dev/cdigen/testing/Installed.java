package dev.cdigen.testing;

import dev.cdigen.Generated;
import dev.cdigen.spec.Spec;
import java.io.IOException;

/** Puts on a host the files that a generated spec needs, for tests that hand the spec itself to an engine or the model. */
public final class Installed {
    private Installed() {}

    /** Returns the spec, which is in none of the host's spec directories. */
    public static Spec spec(Generated generated, FakeHost host) throws IOException {
        if (generated.needsHostFiles()) {
            generated
                    .planWrite(host.root().resolve("srv/installed/nvidia.json"))
                    .apply();
        }
        return generated.spec();
    }
}
