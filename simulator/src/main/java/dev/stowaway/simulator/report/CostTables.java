package dev.stowaway.simulator.report;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.GuestCounts;
import dev.stowaway.simulator.cost.Sample;
import dev.stowaway.simulator.cost.Scenario;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Measured costs as tables. The Java runtime's counts and a guest's instructions never share one.
 */
public final class CostTables {
  /** The stack depth that is shown in tables which have no column for the depth. */
  public static final int DEPTH = 16;

  static final List<String> GUEST_COLUMNS =
      List.of("instructions", "stack bytes", "atomics", "thread pointer");
  static final List<String> SIZE_COLUMNS = List.of("code", "constants", "data");

  private static final List<Integer> DEPTHS = List.of(1, DEPTH, 64);
  private static final String FAILS = "fails";

  /** One call of an operation, and the sample in which it is the only one. */
  private record Probe(String name, Scenario scenario, int depth, Operation operation) {}

  private static final List<Probe> PROBES =
      List.of(
          new Probe("throw", Scenario.THROW, DEPTH, Operation.THROW),
          new Probe("resume", Scenario.CLEANUP, 1, Operation.RESUME),
          new Probe("begin catch", Scenario.THROW, DEPTH, Operation.BEGIN_CATCH),
          new Probe("end catch", Scenario.THROW, DEPTH, Operation.END_CATCH),
          new Probe("rethrow", Scenario.RETHROW, DEPTH, Operation.RETHROW),
          new Probe("query", Scenario.CURRENT, DEPTH, Operation.QUERY));

  private CostTables() {}

  /** The tables that have rows, by their titles. */
  static Map<String, Table> all(List<Costs> costs) {
    Map<String, Table> tables = new LinkedHashMap<>();
    tables.put(
        "Java schemes: steps in one call, %d frames from the handler".formatted(DEPTH),
        operations(costs));
    tables.put(
        "Java schemes: words read and written, by stack depth",
        byDepth(java(costs), sample -> sample.total(Counts::words)));
    tables.put(
        "Java schemes: frames walked by the unwind tables, by stack depth", framesByDepth(costs));
    tables.put(
        "Java schemes: memory; they use none of the guest's stack, as a real runtime must",
        memory(costs));
    tables.put(
        "Runtimes in the guest: one call, %d frames from the handler, without the allocator"
            .formatted(DEPTH),
        guestOperations(costs));
    tables.put(
        "Runtimes in the guest: instructions, without the allocator's, by stack depth",
        instructions(costs));
    tables.put("Runtimes in the guest: bytes in the linked probe", sizes(costs));
    tables.values().removeIf(table -> table.rows().isEmpty());
    return tables;
  }

  public static Table operations(List<Costs> costs) {
    List<List<String>> rows = new ArrayList<>();
    for (Costs each : java(costs)) {
      for (Probe probe : PROBES) {
        Stream<String> counts =
            each.at(probe.scenario, probe.depth)
                .map(
                    sample -> cells(sample.operations().getOrDefault(probe.operation, Counts.NONE)))
                .orElseGet(() -> Stream.of(FAILS, "-", "-", "-", "-", "-"));
        rows.add(row(each, Stream.concat(Stream.of(probe.name), counts)));
      }
    }
    return new Table(
        List.of(
            "scheme",
            "ISA",
            "operation",
            "reads",
            "writes",
            "text tests",
            "frames",
            "look-ups",
            "thread-local"),
        rows);
  }

  public static Table framesByDepth(List<Costs> costs) {
    return byDepth(java(costs), sample -> sample.total(Counts::framesWalked));
  }

  public static Table instructions(List<Costs> costs) {
    return byDepth(inGuest(costs), sample -> sample.guestTotal().instructions());
  }

  public static Table guestOperations(List<Costs> costs) {
    List<List<String>> rows = new ArrayList<>();
    for (Costs each : inGuest(costs)) {
      for (Probe probe : PROBES) {
        Stream<String> counts =
            each.at(probe.scenario, probe.depth)
                .map(
                    sample ->
                        guestCells(sample.guest().getOrDefault(probe.operation, GuestCounts.NONE)))
                .orElseGet(() -> Stream.of(FAILS, "-", "-", "-"));
        rows.add(row(each, Stream.concat(Stream.of(probe.name), counts)));
      }
    }
    return new Table(
        Stream.concat(Stream.of("scheme", "ISA", "operation"), GUEST_COLUMNS.stream()).toList(),
        rows);
  }

  private static Table sizes(List<Costs> costs) {
    List<List<String>> rows = new ArrayList<>();
    for (Costs each : inGuest(costs)) {
      each.size()
          .ifPresent(
              size ->
                  sizeRows(each.scheme(), size)
                      .forEach(cells -> rows.add(row(each, cells.stream()))));
    }
    return new Table(
        Stream.concat(Stream.of("scheme", "ISA", "part"), SIZE_COLUMNS.stream()).toList(), rows);
  }

  /** Each has the name of a part, and then {@link #SIZE_COLUMNS}. */
  static List<List<String>> sizeRows(SchemeChoice scheme, RuntimeSize size) {
    List<String> toolchain = sizeRow("the toolchain's", size.toolchain());
    return scheme.isOwnRuntime()
        ? List.of(toolchain)
        : List.of(sizeRow("its own", size.proposal()), toolchain);
  }

  private static List<String> sizeRow(String part, RuntimeSize.Bytes bytes) {
    return Stream.of(part, bytes.code(), bytes.constants(), bytes.data())
        .map(String::valueOf)
        .toList();
  }

  /** Those of {@link #GUEST_COLUMNS}. */
  static Stream<String> guestCells(GuestCounts counts) {
    return Stream.of(
            counts.instructions(),
            counts.peakStack(),
            counts.atomicOperations(),
            counts.threadPointerReads())
        .map(String::valueOf);
  }

  public static Table memory(List<Costs> costs) {
    return new Table(
        List.of("scheme", "ISA", "bytes per thread", "bytes per active exception"),
        java(costs).stream()
            .map(e -> row(e, Stream.of(perThread(e), bytes(e.bytesPerException()))))
            .toList());
  }

  static List<Costs> java(List<Costs> costs) {
    return costs.stream().filter(each -> !each.scheme().runsInGuest()).toList();
  }

  static List<Costs> inGuest(List<Costs> costs) {
    return costs.stream().filter(each -> each.scheme().runsInGuest()).toList();
  }

  private static Table byDepth(List<Costs> costs, ToLongFunction<Sample> measure) {
    List<String> header = new ArrayList<>(List.of("scheme", "ISA", "scenario"));
    DEPTHS.forEach(depth -> header.add("N = " + depth));
    List<List<String>> rows = new ArrayList<>();
    for (Costs each : costs) {
      for (Scenario scenario : Scenario.values()) {
        Stream<String> counts =
            DEPTHS.stream()
                .map(depth -> each.at(scenario, depth).map(measure::applyAsLong))
                .map(count -> count.map(String::valueOf).orElse(FAILS));
        rows.add(row(each, Stream.concat(Stream.of(scenario.key()), counts)));
      }
    }
    return new Table(header, rows);
  }

  private static List<String> row(Costs costs, Stream<String> cells) {
    return Stream.concat(
            Stream.of(Text.safe(costs.scheme().label()), costs.isa().toString()), cells)
        .toList();
  }

  private static Stream<String> cells(Counts counts) {
    return Stream.of(
            counts.wordsRead(),
            counts.wordsWritten(),
            counts.textTests(),
            counts.framesWalked(),
            counts.tableLookups(),
            counts.threadLocalAccesses())
        .map(String::valueOf);
  }

  private static String perThread(Costs costs) {
    return costs.isa() == Isa.CORTEX_M ? "no threads" : bytes(costs.bytesPerThread());
  }

  private static String bytes(OptionalLong count) {
    return count.isPresent() ? String.valueOf(count.getAsLong()) : FAILS;
  }
}
