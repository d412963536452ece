package dev.stowaway.simulator.debug;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.DebugPort;
import dev.stowaway.emulator.debug.Moment;
import dev.stowaway.simulator.debug.Watchpoints.Watchpoint;
import dev.stowaway.simulator.run.Messages;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The conversation with gdb at each stop, which ends in the next {@link Goal}. */
final class Session {
  /**
   * Above the largest variable that people watch. Its value is compared at each stop of the CPU.
   */
  private static final int MAX_WATCHED = 1 << 16;

  private static final int FIRST_WATCHPOINT_TYPE = 2;
  private static final Pattern EVENT = Pattern.compile("event +([1-9][0-9]{0,17})");

  final Connection connection;
  final History history;
  final NavigableSet<Long> breakpoints = new TreeSet<>();
  final Set<Watchpoint> watchpoints = new LinkedHashSet<>();
  private final Queries queries = new Queries();
  private StopReply reply = StopReply.stepped(0);

  /** The call that {@code next} has stepped into, and then set a breakpoint after. */
  private Optional<Steps.Call> steppedCall = Optional.empty();

  private OptionalLong wantedEvent = OptionalLong.empty();

  /** A reply that is to answer the next request to go on, in place of any movement. */
  private Optional<StopReply> held = Optional.empty();

  private boolean awaitsReply;
  private boolean detached;
  private int stepsBack;

  Session(Connection connection, History history) {
    this.connection = connection;
    this.history = history;
  }

  /** Tells gdb of a stop, and serves it until the run is to go on. */
  Goal stopped(Execution execution, StopReply why) {
    Inferior inferior = execution.inferior();
    if (why.signal() == 0 && !queries.knowsLibraries(inferior)) {
      // The run has passed the breakpoint by which gdb follows the loader.
      held = Optional.of(why);
      tell(inferior, new StopReply(0, 0, "library:;", ""));
    } else {
      tell(inferior, why);
    }
    while (true) {
      Request request = connection.receive();
      Optional<Goal> goal = serve(request, execution);
      if (goal.isPresent()) {
        inferior.showAt(inferior.port().pc());
        return goal.get();
      }
    }
  }

  /** Lets gdb see a run that has ended other than by an exit or by a signal that it knows of. */
  Optional<StopReply> stopAtEnd(Outcome outcome) {
    boolean known =
        outcome instanceof Outcome.Killed killed
            && reply.signal() == SignalNumbers.toGdb(killed.signal());
    return Messages.ending(outcome).filter(unused -> !known).map(StopReply::saying);
  }

  /** gdb's {@code next} would wait for ever for a call that an exception has left. */
  Optional<StopReply> stopAtLanding(int thread, long stackPointer) {
    return steppedCall
        .filter(call -> call.thread() == thread && stackPointer >= call.stackPointer())
        .map(
            call ->
                StopReply.saying("An exception has left the call that was being stepped over."));
  }

  void requireConnection() {
    while (connection.hasFailed()) {
      connection.receive();
    }
  }

  /** Tells gdb that the run is over. */
  void ended(Outcome outcome) {
    if (!detached) {
      connection.send(
          outcome instanceof Outcome.Killed killed
              ? "X%02x".formatted(SignalNumbers.toGdb(killed.signal()))
              : "W%02x".formatted(outcome.status()));
    }
  }

  private void tell(Inferior inferior, StopReply why) {
    reply = why;
    queries.selected = why.thread() == 0 ? inferior.runningThread() : why.thread();
    stepsBack = queries.selected;
    if (why.isBreakpoint()) {
      inferior.breakpointHere(breakpoints).ifPresent(inferior::showAt);
    }
    if (awaitsReply) {
      why.message().lines().forEach(connection::print);
      connection.send(why.packet(inferior.runningThread()));
    }
  }

  private Optional<Goal> serve(Request request, Execution execution) {
    Inferior inferior = execution.inferior();
    switch (request.kind()) {
      case RESUME, STEP_BACK, CONTINUE_BACK -> {
        awaitsReply = true;
        history.noteCalls(inferior.port(), execution.moment() instanceof Moment.Signal);
        return move(request, execution);
      }
      case KILL -> {
        connection.send("OK");
        throw new Execution.Abandoned(Optional.empty(), null);
      }
      case DETACH -> {
        connection.send("OK");
        detached = true;
        return Optional.of(new Goal.Detached());
      }
      case STOP_REASON -> connection.send(reply.packet(inferior.runningThread()));
      case SELECT_THREAD -> connection.send(select(request, inferior));
      case INSERT, REMOVE -> connection.send(change(request, inferior));
      case MONITOR -> monitor(request.text(0).strip(), execution);
      default -> connection.send(queries.answer(request, execution));
    }
    return Optional.empty();
  }

  private Optional<Goal> move(Request request, Execution execution) {
    Inferior inferior = execution.inferior();
    List<Request.Action> actions =
        request.kind() == Request.Kind.RESUME ? request.actions() : List.of();
    boolean step =
        request.kind() == Request.Kind.STEP_BACK || actions.stream().anyMatch(Request.Action::step);
    if (step && reply.isWatchpoint() && inferior.isa() != Isa.X86_64) {
      // An ARM core stops before the access, so gdb steps over it. Here that has been done.
      held = Optional.of(StopReply.stepped(reply.thread()));
    }
    if (held.isPresent()) {
      tell(inferior, held.get());
      held = Optional.empty();
      return Optional.empty();
    }
    if (wantedEvent.isPresent() && !step) {
      Goal.Event event = new Goal.Event(wantedEvent.getAsLong());
      wantedEvent = OptionalLong.empty();
      boolean ahead =
          event.number() > execution.eventCount() && !(execution.moment() instanceof Moment.End);
      if (!ahead) {
        throw new Execution.Abandoned(Optional.of(event), null);
      }
      return Optional.of(event);
    }
    if (actions.isEmpty()) {
      throw new Execution.Abandoned(Optional.of(backward(execution, step)), null);
    }
    return forward(execution, actions);
  }

  private Optional<Goal> forward(Execution execution, List<Request.Action> actions) {
    Inferior inferior = execution.inferior();
    DebugPort port = inferior.port();
    int running = inferior.runningThread();
    Optional<Request.Action> own =
        actions.stream().filter(each -> each.appliesTo(running)).findFirst();
    int signal = SignalNumbers.toLinux(own.map(Request.Action::signal).orElse(0));
    int pending = execution.moment() instanceof Moment.Signal due ? due.number() : 0;
    // A signal that gdb has not been told of is not its to discard.
    if (pending != 0
        && own.isPresent()
        && (signal == pending || reply.signal() == SignalNumbers.toGdb(pending))) {
      history.discardSignal(port, signal != pending);
    }
    if (signal != 0 && signal != pending && !(execution.moment() instanceof Moment.End)) {
      execution.raise(signal);
    }
    int stepping =
        actions.stream()
            .filter(Request.Action::step)
            .map(each -> each.thread() > 0 ? each.thread() : running)
            .findFirst()
            .orElse(0);
    if (own.isPresent() && stepping != running && execution.isAtBreakpoint()) {
      tell(inferior, StopReply.atBreakpoint(running));
      return Optional.empty();
    }
    return Optional.of(new Goal.Forward(actions, stepping, port.position()));
  }

  private Goal backward(Execution execution, boolean step) {
    long now = execution.inferior().port().position();
    long previous = step ? history.outsideCalls(execution.steps.previous(stepsBack)) : 0;
    Goal.Position earliest =
        previous == 0
            ? new Goal.Position(step ? now : 1, StopReply.BEGINNING)
            : new Goal.Position(previous, StopReply.stepped(stepsBack));
    boolean mayHit =
        !watchpoints.isEmpty() || (!breakpoints.isEmpty() && earliest.position() < now - 1);
    return mayHit ? new Goal.LastHit(now, earliest) : earliest;
  }

  private String select(Request request, Inferior inferior) {
    int thread = request.thread(1);
    if (thread > 0 && !inferior.threads().contains(thread)) {
      return "E01";
    } else if (thread > 0) {
      // gdb names no thread for a step back if all may run, but has read that thread's registers.
      stepsBack = thread;
      queries.selected = request.fields().get(0).equals("g") ? thread : queries.selected;
    }
    return "OK";
  }

  private String change(Request request, Inferior inferior) {
    boolean insert = request.kind() == Request.Kind.INSERT;
    long type = request.number(0);
    long address = request.number(1);
    long size = request.number(2);
    if (type < FIRST_WATCHPOINT_TYPE && insert) {
      if (breakpoints.add(address) && reply.equals(StopReply.stepped(inferior.runningThread()))) {
        steppedCall =
            Optional.of(inferior.callHere())
                .filter(call -> call.returnAddress() == address)
                .or(() -> steppedCall);
      }
    } else if (type < FIRST_WATCHPOINT_TYPE) {
      breakpoints.remove(address);
      steppedCall = steppedCall.filter(call -> call.returnAddress() != address);
    } else if (address < 0 || size <= 0 || size > MAX_WATCHED || address + size < 0) {
      return "E01";
    } else {
      var kind = Watchpoints.Kind.values()[(int) type - FIRST_WATCHPOINT_TYPE];
      Watchpoint watchpoint = new Watchpoint(kind, new AddressRange(address, address + size));
      watchpoints.remove(watchpoint);
      if (insert) {
        watchpoints.add(watchpoint);
      }
    }
    return "OK";
  }

  private void monitor(String command, Execution execution) {
    Matcher event = EVENT.matcher(command);
    if (event.matches()) {
      wantedEvent = OptionalLong.of(Long.parseLong(event.group(1)));
      connection.print("The next `continue` goes to event " + event.group(1) + ".");
    } else {
      new MonitorCommands(execution).run(command, queries.selected).forEach(connection::print);
    }
    connection.send("OK");
  }
}
