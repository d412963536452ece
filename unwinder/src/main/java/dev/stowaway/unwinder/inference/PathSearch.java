package dev.stowaway.unwinder.inference;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.memory.MemoryFault;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows the paths from one instruction, visiting each instruction once. Paths with fewer calls
 * come first, since what follows a call that never returns may be other code, or data.
 */
final class PathSearch {
  /** Several times the instructions of a large function. */
  static final int MAX_INSTRUCTIONS = 20_000;

  private record Position(long pointer, int assumed, int itState) {}

  /** A path as it leaves the function, with the return address in its program counter. */
  @Nullable PathState exit;

  /** The first path to reach the goal. */
  @Nullable PathState arrival;

  /** Whether every path was followed to its end. A jump table or a tail call may lead anywhere. */
  boolean complete = true;

  /** Whether some path returns or jumps away, even with a stack pointer that is not known. */
  boolean leaves;

  /** The preserved registers that some path changes. */
  final Set<Integer> changed = new HashSet<>();

  private final PathRules rules;
  private final InstructionDecoder decoder;
  private final CodeMap code;
  private final Deque<PathState> pending = new ArrayDeque<>();
  private final Set<Position> visited = new HashSet<>();
  private boolean ends;

  PathSearch(PathRules rules, InstructionDecoder decoder, CodeMap code) {
    this.rules = rules;
    this.decoder = decoder;
    this.code = code;
  }

  /** Searches until a path leaves the function. */
  PathSearch toExit(PathState start) {
    pending.add(start);
    while (exit == null && hasWork()) {
      step(pending.remove(), 0);
    }
    return this;
  }

  /** Follows every path, and notes the first that comes to the instruction at an address. */
  PathSearch through(PathState start, long goal) {
    long entry = rules.isa().instructionAddress(start.pointer);
    pending.add(start);
    while (hasWork()) {
      step(pending.remove(), goal);
    }
    // Code that only loops, such as a retpoline, is left by means that no path shows.
    complete &= ends;
    // Nor does any path show the way into a landing pad.
    complete &= code.describe(entry).flatMap(FrameDescription::lsda).isEmpty();
    return this;
  }

  private boolean hasWork() {
    complete &= visited.size() < MAX_INSTRUCTIONS;
    return !pending.isEmpty() && visited.size() < MAX_INSTRUCTIONS;
  }

  private void step(PathState path, long goal) {
    if (!visited.add(new Position(path.pointer, path.assumed, path.itState))) {
      return;
    }
    long address = rules.isa().instructionAddress(path.pointer);
    PathState before = path.copy();
    Flow flow;
    try {
      path.clobber(rules.pc());
      flow = decoder.execute(path);
    } catch (MemoryFault unmapped) {
      return;
    }
    if (arrival == null && new AddressRange(address, address + flow.length()).contains(goal)) {
      arrival = before;
    }
    rules.preserved().filter(each -> !Value.of(each).equals(path.get(each))).forEach(changed::add);
    follow(path, flow, address);
  }

  private void follow(PathState path, Flow flow, long address) {
    switch (flow.kind()) {
      case NEXT -> goOn(path, path.pointer + flow.length());
      case JUMP -> goOn(path, flow.target());
      case BRANCH -> {
        goOn(path.copy(), flow.target());
        goOn(path, path.pointer + flow.length());
      }
      case FORK -> {
        PathState opposite = path.copy();
        opposite.assumed ^= 1;
        pending.push(opposite);
        pending.push(path);
      }
      case CALL -> {
        rules.clobberScratch(path);
        path.hasCalled = true;
        path.pointer += flow.length();
        if (startsFunction(address + flow.length())) {
          ends = true;
        } else {
          pending.add(path);
        }
      }
      case RETURN -> leave(path);
      case COMPUTED -> jumpToRegister(path);
      case TAIL_CALL -> tailCall(path);
      case TRAP -> {
        ends = true;
        if (startsFunction(address)) {
          tailCall(path); // The machine intercepts a function by a trap at its start.
        }
      }
    }
  }

  private void goOn(PathState path, long pointer) {
    path.pointer = pointer;
    pending.push(path);
  }

  private void jumpToRegister(PathState path) {
    if (rules.switchesStacks(path) || rules.wasPopped(path, rules.pc())) {
      leave(path);
    } else if (rules.isa().calls().linkRegister().stream()
        .anyMatch(link -> rules.wasPopped(path, link))) {
      tailCall(path);
    } else {
      complete = false;
    }
  }

  private void tailCall(PathState path) {
    complete = false;
    rules.returnFrom(path);
    leave(path);
  }

  private void leave(PathState path) {
    leaves = true;
    ends = true;
    if (exit == null && !rules.switchesStacks(path) && path.get(rules.pc()) != null) {
      exit = path;
    }
  }

  /** A label with no size may be in the middle of a function. */
  private boolean startsFunction(long address) {
    return code.symbolAt(address)
        .filter(symbol -> symbol.address() == address && symbol.size() != 0)
        .isPresent();
  }
}
