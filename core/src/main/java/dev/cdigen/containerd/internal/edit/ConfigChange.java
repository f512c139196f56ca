package dev.cdigen.containerd.internal.edit;

import dev.cdigen.change.internal.Transaction;
import dev.cdigen.finding.Finding;
import java.util.List;

/**
 * A plan for containerd's files.
 *
 * @param transaction the writes, with those of the undo record
 * @param findings warnings and notes
 * @param restarts the service to restart afterwards; none if nothing that it reads changes, or a restart would do harm
 */
public record ConfigChange(Transaction transaction, List<Finding> findings, List<String> restarts) {}
