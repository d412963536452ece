package dev.stowaway.simulator.debug;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.simulator.observe.GuestFrame;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.names.Names;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What gdb's {@code monitor} command tells of exceptions. All lines are safe to print. */
final class MonitorCommands {
  static final List<String> HELP =
      List.of(
          "monitor exceptions  the exceptions in flight or being handled, on every stack",
          "monitor records     the live records of a runtime in Java",
          "monitor slots       what the selected thread's return-address slots really hold",
          "monitor event       the number of the last event, as in a trace",
          "monitor event N     makes the next `continue` go to that event, forwards or back");

  private static final int MAX_FRAMES = 1000;

  private final Execution execution;
  private final Inferior inferior;
  private final Run run;

  MonitorCommands(Execution execution) {
    this.execution = execution;
    inferior = execution.inferior();
    run = inferior.run();
  }

  List<String> run(String command, int thread) {
    return switch (command) {
      case "exceptions" -> orElse(exceptions(), "No exception is in flight or being handled.");
      case "records" -> orElse(records(), "No live records.");
      case "slots" -> orElse(slots(thread), "No frame here has an unwind entry.");
      case "event" ->
          List.of(
              "After event %d, at instruction %d."
                  .formatted(execution.eventCount(), inferior.port().position()));
      default -> HELP;
    };
  }

  private List<String> exceptions() {
    return run.runtime().observer().activations().stream()
        .map(
            each ->
                "%s at %s: %s %s"
                    .formatted(
                        each.exception().describe(),
                        hex(each.exception().address()),
                        each.isCaught() ? "caught in" : "unwinding into",
                        function(each.frame().pc())))
        .toList();
  }

  private List<String> records() {
    List<String> lines = new ArrayList<>();
    for (TraceState.LiveRecord record : execution.events.records()) {
      String exception = run.runtime().observer().exceptions().describe(record.exception());
      String place =
          record.slot() == 0
              ? ""
              : ", in the word at %s, displacing %s"
                  .formatted(hex(record.slot()), hex(record.displaced()));
      lines.add("record %s for %s%s".formatted(hex(record.address()), exception, place));
    }
    return lines;
  }

  private List<String> slots(int thread) {
    Map<Long, Long> displaced = inferior.displacedWords();
    List<String> lines = new ArrayList<>();
    for (GuestFrame frame :
        run.runtime().observer().framesOf(run.machine().registersOf(thread), MAX_FRAMES)) {
      String slot =
          frame.slot() == 0
              ? "no slot"
              : "slot %s holds %s".formatted(hex(frame.slot()), hex(inferior.word(frame.slot())));
      String borrowed =
          displaced.containsKey(frame.slot())
              ? ", in place of the return address " + hex(frame.returnAddress())
              : "";
      lines.add(function(frame.pc()) + ": " + slot + borrowed);
    }
    return lines;
  }

  private String function(long pc) {
    return Names.function(run.runtime().inspector().code().nameAt(pc));
  }

  private static List<String> orElse(List<String> lines, String none) {
    return lines.isEmpty() ? List.of(none) : lines;
  }
}
