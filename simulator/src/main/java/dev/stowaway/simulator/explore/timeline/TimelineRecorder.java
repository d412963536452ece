package dev.stowaway.simulator.explore.timeline;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.schedule.ScheduleDriver;
import dev.stowaway.simulator.schedule.ThreadStep;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.scheme.Port;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Records what each thread did in a run, up to the first violation: its throws and catches, where
 * threads were stopped, and the accesses to the scheme's process-wide memory.
 */
public final class TimelineRecorder implements Instrument {
  private final Timeline.Builder timeline = new Timeline.Builder();
  private final Phrases phrases = new Phrases();
  private @Nullable ScheduleDriver driver;
  private @Nullable Run run;
  private boolean over;

  /** Adds the row for the last access. It runs later, once the access's result is in memory. */
  private @Nullable Runnable pending;

  public Instrument drivenBy(ScheduleDriver newDriver) {
    driver = newDriver;
    return this;
  }

  public Timeline table() {
    return timeline.build();
  }

  public void addViolation(Violation violation) {
    addRow(violation.context(), "!! breaks " + violation.invariant().name());
    over = true;
  }

  @Override
  public void started(Run started) {
    run = started;
  }

  @Override
  public EventSink events() {
    return this::event;
  }

  @Override
  public AccessListener accesses() {
    return (access, address) -> {
      addPendingRow();
      Optional<String> word = schemeWord(address);
      if (word.isPresent()) {
        ExecutionContext context = context();
        long before = read(address);
        pending = () -> addRow(context, Phrases.access(access, word.get(), before, read(address)));
      }
    };
  }

  @Override
  public void ended(Run ended, Outcome outcome) {
    addRow(context(), Phrases.ending(outcome));
  }

  private void event(Event event) {
    if (event instanceof MachineEvent.ThreadSwitch change) {
      addRow(new ExecutionContext(change.from(), 0), departure(change));
    } else if (event instanceof MachineEvent.TaskSwitch change) {
      var to = new ExecutionContext(thread(), change.to());
      addRow(new ExecutionContext(thread(), change.from()), "gives way to " + to.describe());
    } else if (event instanceof MachineEvent.HandlerEntry entry && driver().isInjecting()) {
      addRow(context(), "** tick " + place(thread(), entry.pc()));
    } else if (event instanceof MachineEvent.Signal signal && signal.handler() != 0) {
      boolean injected = driver().isInjecting();
      String place = injected ? place(thread(), signal.pc()) : "in " + function(signal.pc());
      addRow(context(), "** signal %d %s".formatted(signal.number(), place));
    } else if (event instanceof BreakerEvent.WorkPosted posted && driver().isInjecting()) {
      ThreadStep poll = driver().lastStep(thread());
      addRow(
          context(),
          "** interrupt (work %d) at %s in %s"
              .formatted(posted.work(), poll.name(), function(poll.address())));
    } else {
      phrases.of(event).ifPresent(text -> addRow(context(), text));
    }
  }

  private String departure(MachineEvent.ThreadSwitch change) {
    int thread = change.from();
    if (change.reason() == MachineEvent.SwitchReason.EXITED) {
      return "exits";
    }
    long pc = run().machine().registersOf(thread).pc();
    return switch (driver().lastStep(thread).kind()) {
      case STOP -> "blocks";
      case YIELD -> "yields in " + function(pc);
      default -> "** preempted " + place(thread, pc);
    };
  }

  private String place(int thread, long pc) {
    ThreadStep step = driver().lastStep(thread);
    String word =
        schemeWord(step.address()).orElse(step.address() == 0 ? "a register" : hex(step.address()));
    if (step.isPast()) {
      String verb = step.isWrite() ? "storing to" : "loading";
      return "in %s, after %s %s".formatted(function(pc), verb, variable(step.address()));
    }
    return switch (step.kind()) {
      case LOAD -> "in %s, before loading %s".formatted(function(pc), word);
      case STORE -> "in %s, before storing to %s".formatted(function(pc), word);
      case COMPARE_AND_SWAP -> "in %s, before swapping %s".formatted(function(pc), word);
      case ENTRY -> "on entering " + function(pc);
      case SYSTEM_CALL -> "before the system call " + step.name();
      case SYSTEM_RETURN -> "after the system call " + step.name();
      default -> "at %s in %s".formatted(hex(pc), function(pc));
    };
  }

  private String variable(long address) {
    return run()
        .guest()
        .code()
        .symbolAt(address)
        .map(symbol -> RowText.sum(Names.function(symbol.name()), address - symbol.address()))
        .orElse(hex(address));
  }

  private Optional<String> schemeWord(long address) {
    if (!(run().runtime() instanceof JavaRuntime runtime)) {
      return Optional.empty();
    }
    long offset = address - runtime.arena().globals();
    return offset >= 0 && offset < Port.GLOBALS_SIZE
        ? Optional.of("globals[%d]".formatted(offset / runtime.arena().wordSize()))
        : Optional.empty();
  }

  private void addRow(ExecutionContext context, String text) {
    addPendingRow();
    if (!over) {
      timeline.add(context, text);
    }
  }

  private void addPendingRow() {
    Runnable access = pending;
    pending = null;
    if (access != null) {
      access.run();
    }
  }

  private long read(long address) {
    return run().guest().memory().read(address, run().guest().isa().wordSize());
  }

  private String function(long pc) {
    return Names.function(run().runtime().inspector().code().nameAt(pc));
  }

  private ExecutionContext context() {
    return run().guest().context();
  }

  private int thread() {
    return run().guest().threadId();
  }

  private Run run() {
    return Objects.requireNonNull(run);
  }

  private ScheduleDriver driver() {
    return Objects.requireNonNull(driver);
  }
}
