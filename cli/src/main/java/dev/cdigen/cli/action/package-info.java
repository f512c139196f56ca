/** What every command is built on: it runs, and ends in a report of text or JSON and an exit code. */
@NullMarked
package dev.cdigen.cli.action;

import org.jspecify.annotations.NullMarked;
