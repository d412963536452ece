package dev.stowaway.simulator.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stowaway.simulator.cost.GuestCounts;
import dev.stowaway.simulator.cost.GuestProfile;
import dev.stowaway.simulator.run.RuntimeCounts;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A run's counts, for people and as JSON.
 *
 * @param profile present for a runtime in the guest
 */
public record StatisticsReport(
    SchemeChoice scheme, RuntimeCounts counts, Optional<GuestProfile> profile) {

  public String text() {
    StringBuilder text = new StringBuilder("statistics for " + scheme.name());
    row(text, "throws", counts.throwCount());
    profile.ifPresentOrElse(guest -> describe(text, guest), () -> describeJava(text));
    return text.toString();
  }

  public void writeJson(Path file) {
    // Made here, since a run that writes no JSON would start a tenth slower.
    ObjectMapper json = new ObjectMapper();
    ObjectNode root = json.valueToTree(counts);
    profile.ifPresent(
        guest -> {
          JsonReport.putGuest(root, guest.operations());
          root.put("bytesOfFunctionsRun", guest.bytesOfFunctionsRun());
          guest.size().ifPresent(size -> root.set("linkedBytes", json.valueToTree(size)));
        });
    new OutputFile(file, OutputKind.STATISTICS)
        .write(
            out -> {
              out.write(json.writerWithDefaultPrettyPrinter().writeValueAsBytes(root));
              out.write('\n');
            });
  }

  private void describeJava(StringBuilder text) {
    row(text, "guest words read", counts.wordsRead());
    row(text, "guest words written", counts.wordsWritten());
    row(text, "thread-local accesses", counts.threadLocalAccesses());
    row(text, "stashes", counts.stashes());
    row(text, "restores", counts.restores());
    row(text, "live records at exit", counts.liveRecordsAtExit());
    row(text, "frames walked", counts.framesWalked());
    row(text, "table look-ups", counts.tableLookups());
    row(text, "text tests", counts.textTests());
    row(text, "code readings", counts.codeReadings());
    row(text, "traps", counts.traps());
    text.append("\n  This runtime is in Java, and uses none of the guest's stack or instructions.");
  }

  private void describe(StringBuilder text, GuestProfile guest) {
    row(text, "calls for the block", counts.threadLocalAccesses());
    row(text, "bytes of functions run", guest.bytesOfFunctionsRun());
    List<List<String>> rows = new ArrayList<>();
    guest.operations().forEach((operation, each) -> rows.add(cells(operation.key(), each)));
    rows.add(cells("all", GuestCounts.total(guest.operations().values())));
    table(text, List.of("operation", "calls"), CostTables.GUEST_COLUMNS, rows);
    guest
        .size()
        .ifPresent(
            size ->
                table(
                    text,
                    List.of("linked bytes"),
                    CostTables.SIZE_COLUMNS,
                    CostTables.sizeRows(scheme, size)));
  }

  private static List<String> cells(String name, GuestCounts counts) {
    return Stream.concat(
            Stream.of(name, String.valueOf(counts.calls())), CostTables.guestCells(counts))
        .toList();
  }

  private static void table(
      StringBuilder text, List<String> first, List<String> rest, List<List<String>> rows) {
    Table table = new Table(Stream.concat(first.stream(), rest.stream()).toList(), rows);
    text.append("\n\n").append(table.text(cell -> cell).indent(2).stripTrailing());
  }

  private static void row(StringBuilder text, String label, long count) {
    text.append("\n  %-22s %d".formatted(label, count));
  }
}
