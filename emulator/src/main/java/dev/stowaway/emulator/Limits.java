package dev.stowaway.emulator;

import java.time.Duration;
import java.util.Optional;

/**
 * How much a guest may use.
 *
 * @param timeout on the host's clock
 * @param memoryBytes of accessible mappings, whether or not their pages are touched
 * @param threads that are alive at once
 * @param outputBytes to standard output and standard error together
 */
public record Limits(Optional<Duration> timeout, long memoryBytes, int threads, long outputBytes) {
  /** Each thread's stack takes 8 MiB of the memory. */
  public static final Limits DEFAULT = new Limits(Optional.empty(), 4L << 30, 256, 1L << 30);
}
