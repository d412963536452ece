package dev.stowaway.simulator.explore.timeline;

import static dev.stowaway.abi.Spelling.hex;
import static dev.stowaway.abi.Spelling.words;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.simulator.schedule.InterruptInjector;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.record.AccessListener.Access;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Describes events in a few words each, to fit a column. Exceptions are numbered as they are
 * thrown.
 */
final class Phrases {
  private static final int MAX_OUTPUT = 60;

  private final Map<Long, Integer> numbers = new HashMap<>();
  private int thrown;

  Optional<String> of(Event event) {
    if (event instanceof UnwindEvent.Throw fresh) {
      numbers.put(fresh.exception(), ++thrown);
      String type = fresh.type().isEmpty() ? "foreign" : Names.type(fresh.type());
      return Optional.of("throws %s (%s)".formatted(name(fresh.exception()), type));
    } else if (event instanceof UnwindEvent.Rethrow again) {
      return Optional.of("rethrows " + name(again.exception()));
    } else if (event instanceof UnwindEvent.BeginCatch begin) {
      return Optional.of("catches " + name(begin.exception()));
    } else if (event instanceof UnwindEvent.EndCatch end) {
      return Optional.of("ends the catch of " + name(end.exception()));
    } else if (event instanceof UnwindEvent.Query query) {
      return Optional.of(
          query.question() == UnwindEvent.Question.UNCAUGHT_COUNT
              ? "counts %d in flight".formatted(query.answer())
              : "finds %s current".formatted(name(query.answer())));
    } else if (event instanceof UnwindEvent.Terminate) {
      return Optional.of("terminates");
    } else if (event instanceof BreakerEvent.WorkPosted posted) {
      return Optional.of("posts work %d (%s)".formatted(posted.work(), words(posted.kind())));
    } else if (event instanceof BreakerEvent.WorkStarted started) {
      return Optional.of(
          "takes work %d at %s"
              .formatted(started.work(), InterruptInjector.describe(started.point())));
    } else if (event instanceof BreakerEvent.WorkDelayed delayed) {
      return Optional.of(
          "delays work %d (%s)".formatted(delayed.work(), words(delayed.obstacle())));
    } else if (event instanceof MachineEvent.ThreadStart start) {
      return Optional.of("starts thread " + start.child());
    } else if (event instanceof MachineEvent.Output output) {
      String text = Text.decode(output.bytes());
      return Optional.of(
          "prints " + Text.quote(text.substring(0, Math.min(text.length(), MAX_OUTPUT))));
    }
    return Optional.empty();
  }

  static String access(Access access, String word, long before, long after) {
    return switch (access) {
      case LOAD -> "  %s is %s".formatted(word, value(before));
      case STORE -> "  %s = %s".formatted(word, value(after));
      case COMPARE_AND_SWAP ->
          before == after
              ? "  %s stays %s".formatted(word, value(before))
              : "  %s swaps to %s".formatted(word, value(after));
    };
  }

  static String ending(Outcome outcome) {
    if (outcome instanceof Outcome.Killed killed) {
      return "!! dies of signal " + killed.signal();
    } else if (outcome instanceof Outcome.Exited) {
      return "exits with status " + outcome.status();
    }
    return outcome instanceof Outcome.Deadlocked ? "!! blocks, as all have" : "!! stops";
  }

  private String name(long exception) {
    if (exception == 0) {
      return "none";
    }
    return numbers.containsKey(exception) ? "exception " + numbers.get(exception) : hex(exception);
  }

  private static String value(long word) {
    return word >= 0 && word < 10 ? Long.toString(word) : hex(word);
  }
}
