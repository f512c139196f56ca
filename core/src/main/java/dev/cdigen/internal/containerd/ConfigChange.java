package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Transaction;
import java.util.List;

/**
 * A plan for containerd's files.
 *
 * @param transaction the writes, with those of the undo record
 * @param findings warnings and notes
 * @param restarts the service to restart afterwards; none if nothing that it reads changes, or a restart would do harm
 */
public record ConfigChange(Transaction transaction, List<Finding> findings, List<String> restarts) {}
