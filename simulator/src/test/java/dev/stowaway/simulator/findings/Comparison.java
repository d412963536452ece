package dev.stowaway.simulator.findings;

import static dev.stowaway.simulator.findings.Findings.FRAME_TABLE;
import static dev.stowaway.simulator.findings.Findings.NATIVE;
import static dev.stowaway.simulator.findings.Findings.RA_SLOT;
import static dev.stowaway.simulator.findings.Findings.STOCK;
import static dev.stowaway.simulator.findings.Findings.TLS;

import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.Sample;
import dev.stowaway.simulator.cost.Scenario;
import dev.stowaway.simulator.monitor.Invariant;
import dev.stowaway.simulator.report.CostTables;
import dev.stowaway.simulator.report.Plot;
import dev.stowaway.simulator.report.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The five designs side by side, as the first page of the findings shows them. */
record Comparison(Function<String, Costs> costs) {
  private static final List<String> IN_GUEST = List.of(STOCK, NATIVE);
  private static final List<String> IN_JAVA = List.of(TLS, RA_SLOT, FRAME_TABLE);

  private record Case(String text, String program) {}

  private static final List<Case> CASES =
      List.of(
          new Case("Threads rethrow at the same time", "threads_rethrow_in_handlers"),
          new Case("A destructor rethrows during a rethrow", "rethrow_while_rethrowing"),
          new Case("Fibers switch inside handlers", "fiber_switch_in_catch"),
          new Case("RTOS tasks yield inside handlers", "task_yields_in_handler"),
          new Case("`longjmp` leaves a handler", "longjmp_out_of_catch"),
          new Case("The same, and the call is made again", "longjmp_retries_same_call"),
          new Case("The same, and a new thread gets the stack", "thread_reuses_stack"),
          new Case("A dropped fiber's stack is used again", "fiber_stack_reused"),
          new Case("Fibers are copied onto one stack", "fibers_copy_one_stack"),
          new Case("A handler reads its return address", "return_address_in_handler"),
          new Case("The address from `__cxa_get_globals` is kept", "globals_cached_across_stacks"));

  private static final List<Case> SHADOW_CASES =
      List.of(
          new Case("A function ends with its handler", "tail_call_end_catch"),
          new Case("`longjmp` leaves a handler, and its function returns", "longjmp_same_frame"));

  private record Work(String text, Scenario scenario) {}

  private static final List<Work> WORK =
      List.of(
          new Work("Throw and catch", Scenario.THROW),
          new Work("The same, with a destructor in each frame", Scenario.CLEANUP),
          new Work("`throw;` and its catch", Scenario.RETHROW),
          new Work("`std::current_exception()`", Scenario.CURRENT),
          new Work("A write to `std::cerr`, with no exception", Scenario.CERR),
          new Work("The same, under a cleanup", Scenario.CERR_IN_CLEANUP));

  static Table verdicts() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(row("*Shown*", all(), each -> IN_GUEST.contains(each) ? "*host, qemu*" : "*model*"));
    for (Case each : CASES) {
      Evidence.measure(each.program, IN_JAVA);
      rows.add(row(link(each), all(), scheme -> verdict(scheme, each.program)));
    }
    return new Table(row("", all(), Findings::code), rows);
  }

  private static String verdict(String scheme, String program) {
    if (IN_JAVA.contains(scheme)) {
      return Evidence.cell(Evidence.of(scheme, program), Comparison::word);
    }
    Map<String, String> byIsa = new LinkedHashMap<>();
    Evidence.outside(scheme, program).forEach((isa, right) -> byIsa.put(isa, word(right)));
    return Evidence.cell(byIsa);
  }

  static Table underShadowStack() {
    return Findings.table(
        row("*Model*", all(), Findings::code),
        SHADOW_CASES,
        each ->
            row(
                link(each),
                all(),
                scheme ->
                    Evidence.cell(
                        Evidence.withShadowStack(scheme, each.program), Comparison::faults)));
  }

  Table inGuest() {
    List<List<String>> rows = new ArrayList<>();
    for (Work work : WORK) {
      rows.add(
          guestRow(
              work.text + ": instructions", each -> at(each, work).guestTotal().instructions()));
    }
    rows.add(
        guestRow(
            "Most stack in any of these, in bytes",
            each ->
                WORK.stream()
                    .mapToLong(work -> at(each, work).guestTotal().peakStack())
                    .max()
                    .orElseThrow()));
    rows.add(
        guestRow(
            "Code and constants, in bytes", each -> bytes(each, b -> b.code() + b.constants())));
    rows.add(guestRow("Static data, in bytes", each -> bytes(each, RuntimeSize.Bytes::data)));
    return new Table(row("*Model*", IN_GUEST, Findings::code), rows);
  }

  Table inJava() {
    return Findings.table(
        row("*Model*: frames walked / words accessed", IN_JAVA, Findings::code),
        WORK,
        work ->
            row(
                work.text,
                IN_JAVA,
                scheme -> {
                  Sample sample = at(costs.apply(scheme), work);
                  return sample.total(Counts::framesWalked) + " / " + sample.total(Counts::words);
                }));
  }

  String plot() {
    Plot plot = new Plot("instructions in the runtime", each -> each.guestTotal().instructions());
    for (String scheme : IN_GUEST) {
      Map<Scenario, List<Sample>> samples = costs.apply(scheme).samples();
      plot.add(scheme + ": throw; and its catch", samples.get(Scenario.RETHROW));
      plot.add(scheme + ": std::current_exception()", samples.get(Scenario.CURRENT));
    }
    return plot.svg();
  }

  private List<String> guestRow(String title, ToLongFunction<Costs> figure) {
    return row(
        title,
        IN_GUEST,
        scheme -> String.format(Locale.ROOT, "%,d", figure.applyAsLong(costs.apply(scheme))));
  }

  private static Sample at(Costs costs, Work work) {
    return costs.at(work.scenario, CostTables.DEPTH).orElseThrow();
  }

  private static long bytes(Costs costs, ToLongFunction<RuntimeSize.Bytes> part) {
    RuntimeSize size = costs.size().orElseThrow();
    return part.applyAsLong(size.proposal()) + part.applyAsLong(size.toolchain());
  }

  private static String faults(Result result) {
    boolean faults =
        result.violations().stream().anyMatch(v -> v.invariant().equals(Invariant.SHADOW_STACK));
    return faults ? "**faults**" : word(result);
  }

  private static String word(Result result) {
    return result.verdict() == Verdict.INCONCLUSIVE
        ? result.verdict().toString()
        : word(result.verdict() == Verdict.PASS);
  }

  private static String word(boolean right) {
    return right ? "right" : "**wrong**";
  }

  private static String link(Case each) {
    return Findings.link(each.program).replace("[" + each.program + "]", "[" + each.text + "]");
  }

  private static List<String> all() {
    return Stream.concat(IN_GUEST.stream(), IN_JAVA.stream()).toList();
  }

  private static List<String> row(
      String title, List<String> schemes, Function<String, String> cell) {
    return Stream.concat(Stream.of(title), schemes.stream().map(cell)).toList();
  }
}
