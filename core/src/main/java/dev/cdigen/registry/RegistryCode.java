package dev.cdigen.registry;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** Why devices cannot be given to a container. */
enum RegistryCode implements Code {
    DEVICE_UNRESOLVED,
    DEVICE_NODE_UNUSABLE,
    OCI_CONFIG_INVALID;

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }
}
