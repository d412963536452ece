package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.traces.format.Note;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Notes the destructors that landing pads run, by listening to the blocks that have them. */
final class DestructorNotes {
  /** A pad that has been entered and not yet left. */
  private static final class Running {
    final long exception;
    final LandingPad pad;

    /** For each inlined copy, the instructions that it has run since it last began. */
    final Map<Long, Set<Long>> done = new HashMap<>();

    /** The copies that have run since the last branch outside a destructor. */
    final Set<Long> inProgress = new HashSet<>();

    long lastStart;
    long lastEnd;

    Running(long exception, LandingPad pad) {
      this.exception = exception;
      this.pad = pad;
    }
  }

  private final Guest guest;
  private final GuestCode code;
  private final Consumer<Note.Destructor> out;
  private final Map<Long, LandingPad> padsByCall = new HashMap<>();
  private final Map<Long, Runnable> listening = new HashMap<>();

  /** The newest first. */
  private final Map<ExecutionContext, Deque<Running>> running = new HashMap<>();

  DestructorNotes(Guest guest, GuestCode code, Consumer<Note.Destructor> out) {
    this.guest = guest;
    this.code = code;
    this.out = out;
  }

  /** Takes an event once it is in the trace. */
  void apply(Event event) {
    if (event instanceof UnwindEvent.Landing landing) {
      leave(landing.exception());
      enter(landing);
    } else if (event instanceof UnwindEvent.BeginCatch e) {
      leave(e.exception());
    } else if (event instanceof UnwindEvent.Abandon e) {
      leave(e.exception());
    } else if (event instanceof MachineEvent.Unload) {
      listening.values().forEach(Runnable::run);
      listening.clear();
      padsByCall.clear();
    }
  }

  private void enter(UnwindEvent.Landing landing) {
    long start = guest.isa().instructionAddress(landing.landingPad());
    LandingPad pad = padsByCall.computeIfAbsent(landing.pc(), pc -> watch(pc, start));
    if (!pad.blocks().isEmpty()) {
      running().push(new Running(landing.exception(), pad));
      // A runtime in the guest is seen to land when the first block has begun already.
      if (pad.blocks().containsKey(start)) {
        reached(start);
      }
    }
  }

  private LandingPad watch(long pc, long start) {
    LandingPad pad = new LandingPad(code, pc, start);
    for (long block : pad.blocks().keySet()) {
      if (block != start) {
        listening.computeIfAbsent(block, at -> guest.listenAt(at, () -> reached(at)));
      }
    }
    return pad;
  }

  private void reached(long address) {
    for (Running each : running()) {
      LandingPad.Block block = each.pad.blocks().get(address);
      if (block != null) {
        run(each, address, block);
        return;
      }
    }
  }

  /** One block may be the tail of another, and the optimiser cuts inlined code into pieces. */
  private void run(Running pad, long start, LandingPad.Block block) {
    boolean isTail = pad.lastEnd == block.end() && pad.lastStart < start;
    pad.lastStart = start;
    pad.lastEnd = block.end();
    if (isTail) {
      return;
    }
    for (LandingPad.Destructor each : block.destructors()) {
      if (each.copy() == 0 || begins(pad, each)) {
        out.accept(new Note.Destructor(pad.exception, each.pc(), each.function()));
      }
    }
    if (block.mayLoop()) {
      pad.inProgress.clear();
    }
  }

  /** A copy begins again if its owner's loop comes back to it, and not for a loop of its own. */
  private static boolean begins(Running pad, LandingPad.Destructor inlined) {
    Set<Long> done = pad.done.computeIfAbsent(inlined.copy(), copy -> new HashSet<>());
    if (pad.inProgress.add(inlined.copy()) && done.contains(inlined.pc())) {
      done.clear();
    }
    return done.add(inlined.pc()) && done.size() == 1;
  }

  private void leave(long exception) {
    running().removeIf(each -> each.exception == exception);
  }

  private Deque<Running> running() {
    return running.computeIfAbsent(guest.context(), context -> new ArrayDeque<>());
  }
}
