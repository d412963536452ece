package dev.stowaway.simulator.findings;

import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.cost.CostProbe;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.Scenario;
import dev.stowaway.simulator.report.CostTables;
import dev.stowaway.simulator.report.Plot;
import dev.stowaway.simulator.report.Table;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The measured parts of docs/findings.md and of the pages that it leads to. */
final class Findings {
  static final String RA_SLOT = "ra-slot";
  static final String NO_SHORTCUT = "ra-slot idle-shortcut=off";
  private static final String LITERAL = "ra-slot-literal";
  static final String FRAME_TABLE = "frame-table";
  static final String TLS = "tls";
  static final String STOCK = "stock";
  static final String NATIVE = "native";
  private static final String GUARDS = "uncaught_in_every_frame";

  /** A claim holds if the scheme does with the program what the claim predicts. */
  private record Claim(String text, String scheme, String program, boolean predictsPass) {}

  private static final List<Claim> CLAIMS =
      List.of(
          new Claim("Threads need no TLS", LITERAL, "threads_rethrow_in_handlers", true),
          new Claim(
              "It fits today's ABI, with nothing recompiled", LITERAL, "library_throws", true),
          new Claim(
              "A call with no argument finds its exception by a walk",
              LITERAL,
              "tail_call_end_catch",
              true),
          new Claim(
              "What lies outside `.text` is an exception pointer",
              LITERAL,
              "code_outside_text",
              true),
          new Claim(
              "One displaced address for each exception is enough",
              LITERAL,
              "lippincott_two_frames",
              true),
          new Claim(
              "A rethrow can restore the slot at once",
              LITERAL,
              "current_exception_while_rethrowing",
              true),
          new Claim(
              "Destructors overwrite the space under the stack pointer",
              "below-stack",
              "destructor_uses_stack",
              false),
          new Claim(
              "The function may still use its caller's frame",
              "caller-frame",
              "handler_reads_stack_argument",
              false),
          new Claim(
              "A frame need not save a register",
              "saved-register",
              "handler_saves_no_register",
              false),
          new Claim(
              "The return address is there even then", LITERAL, "handler_saves_no_register", true),
          new Claim(
              "A table by thread works, but is TLS by another name",
              "thread-table",
              "threads_rethrow_in_handlers",
              true));

  /** A program that tells each repair from its absence. Two others change only costs. */
  static final Map<Repair, String> WITNESSES =
      new EnumMap<>(
          Map.ofEntries(
              Map.entry(Repair.RECORD_PER_THROW, "lippincott_two_frames"),
              Map.entry(Repair.ARENA_CHECK, "code_outside_text"),
              Map.entry(Repair.OWN_RETURN_ADDRESS, "tail_call_end_catch"),
              Map.entry(Repair.END_NEWEST_CAUGHT, "two_exceptions_one_frame"),
              Map.entry(Repair.LATE_RESTORE, "current_exception_while_rethrowing"),
              Map.entry(Repair.TERMINATE_RECORD, "verbose_terminate"),
              Map.entry(Repair.SIGNED_ADDRESSES, "pac_ret_tail_call"),
              Map.entry(Repair.BACKTRACES, "backtrace_in_handler"),
              Map.entry(Repair.RETURN_INTO_RECORD, "longjmp_same_frame"),
              Map.entry(Repair.REPORT_BLOCKED_WALK, "no_unwind_info_callback"),
              Map.entry(Repair.SCAN_STACK, "no_unwind_info_callback"),
              Map.entry(Repair.LIVE_GLOBALS, "globals_scope_guards"),
              Map.entry(Repair.CFA_KEY, "tail_call_end_catch"),
              Map.entry(Repair.CHECK_CALLER, "longjmp_out_of_catch")));

  static final List<String> RIVALS =
      List.of(
          "below-stack",
          "caller-frame",
          "saved-register",
          "thread-table",
          TLS,
          "global",
          "reserved-register");

  private static final List<String> LITMUS =
      List.of(
          "destructor_uses_stack",
          "handler_reads_stack_argument",
          "handler_saves_no_register",
          "library_uses_scratch_register",
          "threads_rethrow_in_handlers",
          "fiber_switch_in_catch");

  private final Comparison comparison = new Comparison(this::cost);
  private final CostProbe probe = new CostProbe(Target.ARM64);
  private final Map<String, Costs> costs = new HashMap<>();

  /** The Markdown between a pair of markers, by the name in them. */
  String section(String name) {
    Table table =
        switch (name) {
          case "claims" -> claims();
          case "verdicts" -> Comparison.verdicts();
          case "shadow" -> Comparison.underShadowStack();
          case "guest" -> comparison.inGuest();
          case "steps" -> comparison.inJava();
          case "repairs" -> repairs(Repair::isDefault);
          case "table_repairs" -> repairs(repair -> !repair.isDefault());
          case "shadow_repairs" -> repairsUnderShadowStack();
          case "counting" -> counting();
          case "rivals" ->
              programs(
                  LITMUS,
                  Stream.concat(Stream.of(RA_SLOT), RIVALS.stream()).toArray(String[]::new));
          case "operations" -> CostTables.operations(costs(RA_SLOT, FRAME_TABLE, TLS));
          case "depth" -> CostTables.framesByDepth(costs(RA_SLOT, TLS));
          case "memory" -> CostTables.memory(costs(RA_SLOT, FRAME_TABLE, TLS));
          case "calls" -> CostTables.guestOperations(costs(STOCK, NATIVE));
          default -> throw new IllegalArgumentException("no section is named " + name);
        };
    return table.markdown(cell -> cell);
  }

  /** The plots, by the names of their files. */
  Map<String, String> plots() {
    return Map.of("findings-cerr.svg", cerrPlot(), "findings-guest.svg", comparison.plot());
  }

  private String cerrPlot() {
    Plot plot =
        new Plot(
            "frames walked in one write to std::cerr", each -> each.total(Counts::framesWalked));
    plot.add("ra-slot, with no exception in flight", cost(RA_SLOT).samples().get(Scenario.CERR));
    plot.add("the same, without the idle shortcut", cost(NO_SHORTCUT).samples().get(Scenario.CERR));
    plot.add("ra-slot, under a cleanup", cost(RA_SLOT).samples().get(Scenario.CERR_IN_CLEANUP));
    plot.add("tls, under a cleanup", cost(TLS).samples().get(Scenario.CERR_IN_CLEANUP));
    return plot.svg();
  }

  Costs cost(String scheme) {
    return costs(scheme).get(0);
  }

  static String with(Repair repair, boolean on) {
    // A walk is blocked only where the code of frames is not read.
    String base = repair.isDefault() ? RA_SLOT : FRAME_TABLE;
    String scheme = repair == Repair.REPORT_BLOCKED_WALK ? base + " scan-stack=off" : base;
    return on ? scheme : scheme + " " + repair.key() + "=off";
  }

  /** What a scope guard in each of many frames costs. */
  private static Table counting() {
    return table(
        List.of("Program", "Scheme", "Frames walked"),
        List.of(with(Repair.CACHED_COUNTS, false), RA_SLOT, TLS),
        scheme -> List.of(link(GUARDS), code(scheme), String.valueOf(framesForGuards(scheme))));
  }

  static long framesForGuards(String scheme) {
    RunSpec spec = Captured.spec(Corpus.named(GUARDS), Build.standard(Target.ARM64), RA_SLOT);
    return Captured.run(spec.withScheme(Evidence.scheme(scheme)), "").statistics().framesWalked();
  }

  private List<Costs> costs(String... schemes) {
    List<String> missing = Stream.of(schemes).filter(each -> !costs.containsKey(each)).toList();
    Workers.map(missing, Workers.cores(), each -> probe.measure(Evidence.scheme(each)))
        .forEach(each -> costs.put(each.scheme().label(), each));
    return Stream.of(schemes).map(costs::get).toList();
  }

  private static Table claims() {
    return table(
        List.of("Claim", "Verdict", "Scheme", "Program", "Result", "Thread identity"),
        CLAIMS,
        claim ->
            List.of(
                claim.text,
                Evidence.passes(claim.scheme, claim.program) == claim.predictsPass
                    ? "holds"
                    : "**refuted**",
                code(claim.scheme),
                link(claim.program),
                Evidence.cell(claim.scheme, claim.program),
                Evidence.of(claim.scheme, claim.program).stream()
                        .anyMatch(Result::usedThreadIdentity)
                    ? "used"
                    : "not used"));
  }

  private static Table repairs(Predicate<Repair> listed) {
    WITNESSES.forEach(
        (repair, program) ->
            Evidence.measure(program, List.of(with(repair, false), with(repair, true))));
    return table(
        List.of("Setting", "The repair is to", "Program", "Off", "On"),
        WITNESSES.entrySet().stream().filter(each -> listed.test(each.getKey())).toList(),
        each ->
            List.of(
                code(each.getKey().key()),
                each.getKey().description().replaceAll("(?<= )_\\w+", "`$0`"),
                link(each.getValue()),
                Evidence.cell(with(each.getKey(), false), each.getValue()),
                Evidence.cell(with(each.getKey(), true), each.getValue())));
  }

  /** The repairs that are about what the slot holds. */
  private static Table repairsUnderShadowStack() {
    return table(
        List.of("Repair", "Its program", "`ra-slot`"),
        WITNESSES.entrySet().stream()
            .filter(each -> !BuiltinScheme.FRAME_TABLE.settings().containsKey(each.getKey()))
            .toList(),
        each ->
            List.of(
                code(each.getKey().key()),
                link(each.getValue()),
                Evidence.cell(
                    Evidence.withShadowStack(RA_SLOT, each.getValue()), Evidence::describe)));
  }

  private static Table programs(List<String> programs, String... schemes) {
    programs.forEach(program -> Evidence.measure(program, List.of(schemes)));
    return table(
        Stream.concat(Stream.of("Program"), Stream.of(schemes).map(Findings::code)).toList(),
        programs,
        program ->
            Stream.concat(
                    Stream.of(link(program)),
                    Stream.of(schemes).map(s -> Evidence.cell(s, program)))
                .toList());
  }

  static <T> Table table(List<String> header, List<T> rows, Function<T, List<String>> row) {
    return new Table(header, rows.stream().map(row).toList());
  }

  static String link(String program) {
    return "[%s](../test-programs/src/main/resources/corpus/%s.cpp)".formatted(program, program);
  }

  static String code(String text) {
    return "`" + text + "`";
  }
}
