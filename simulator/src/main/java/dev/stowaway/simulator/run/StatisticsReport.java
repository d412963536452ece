package dev.stowaway.simulator.run;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.nio.file.Path;

/** A run's counts, for people and as JSON. */
public final class StatisticsReport {
  private StatisticsReport() {}

  public static String text(SchemeChoice scheme, RuntimeCounts counts) {
    StringBuilder text = new StringBuilder("statistics for " + scheme.name());
    row(text, "throws", counts.throwCount());
    row(text, "thread-local accesses", counts.threadLocalAccesses());
    if (!scheme.runsInGuest()) {
      row(text, "stashes", counts.stashes());
      row(text, "restores", counts.restores());
      row(text, "live records at exit", counts.liveRecordsAtExit());
      row(text, "frames walked", counts.framesWalked());
      row(text, "table look-ups", counts.tableLookups());
      row(text, "guest words read", counts.wordsRead());
      row(text, "guest words written", counts.wordsWritten());
    }
    return text.toString();
  }

  public static void writeJson(Path file, RuntimeCounts counts) {
    new OutputFile(file, OutputKind.STATISTICS)
        .write(
            out -> {
              out.write(
                  new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsBytes(counts));
              out.write('\n');
            });
  }

  private static void row(StringBuilder text, String label, long count) {
    text.append("\n  %-22s %d".formatted(label, count));
  }
}
