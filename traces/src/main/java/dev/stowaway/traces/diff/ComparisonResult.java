package dev.stowaway.traces.diff;

import dev.stowaway.support.text.Text;
import java.util.List;

/** The result of comparing two runs, with a report whose lines are safe to print. */
public record ComparisonResult(Verdict verdict, List<String> lines) {
  public ComparisonResult {
    lines = lines.stream().map(Text::safe).toList();
  }

  /** Whether the runs agree. */
  public enum Verdict {
    SAME,
    DIFFERENT,
    /** They agree as far as they go, but one was cut short. */
    INCOMPLETE
  }
}
