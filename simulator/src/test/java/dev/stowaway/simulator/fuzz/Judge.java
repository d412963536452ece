package dev.stowaway.simulator.fuzz;

import com.sun.management.ThreadMXBean;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Holds a target to its rule: a result or a named error of one line, for little memory. */
final class Judge {
  /** Garbage counts too, so this bounds the work of one input on a machine of any speed. */
  static final long MAX_ALLOCATION = 256 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A part of a target's work that may be refused while the rest goes on. */
  interface Attempt {
    void run() throws IOException;
  }

  private final List<String> refusals = new ArrayList<>();

  private Judge() {}

  /** Gives the messages with which an input was refused, and throws if it breaks the rule. */
  static List<String> run(FuzzTarget target, byte[] input) {
    long allocated = 0;
    // The first try may pay for loading and instrumenting classes.
    for (int tries = 0; tries < 2; tries++) {
      Judge judge = new Judge();
      long before = THREADS.getCurrentThreadAllocatedBytes();
      judge.attempt(() -> target.read(input, judge));
      allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
      if (allocated <= MAX_ALLOCATION) {
        return judge.refusals;
      }
    }
    throw new AssertionError(
        "%d bytes of input took %d MiB".formatted(input.length, allocated >> 20));
  }

  void attempt(Attempt attempt) {
    try {
      attempt.run();
    } catch (StowawayException refusal) {
      String message = refusal.getMessage();
      if (message == null || message.lines().count() != 1) {
        throw new AssertionError("the message is not one line", refusal);
      }
      refusals.add(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For text that a command prints as it is. */
  static void printable(String line) {
    require(Text.safe(line).equals(line), "a line can move or restyle a terminal");
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
