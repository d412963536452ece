package dev.stowaway.simulator.trace;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.emulator.disassembly.DisassemblyLine;
import dev.stowaway.traces.names.SourceNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the code of a landing pad can do before it hands the exception on. Exception tables do not
 * say, so this follows the pad's branches.
 */
final class LandingPad {
  private static final int MAX_INSTRUCTIONS = 4000;
  private static final Pattern CALL = Pattern.compile("call.*|blr.*|blx?(\\.w)? .*");
  private static final Pattern NO_NEXT =
      Pattern.compile("(b(\\.[nw])?|br.*?|bx|jmp|ret.*?|ud2|udf.*?|hlt)( .*)?|pop.*pc.*");

  /** The calls that clang, and g++ from version 14, put where an exception must not pass. */
  private static final Set<String> TERMINATING_HELPERS =
      Set.of("__clang_call_terminate", AbiFunction.CALL_TERMINATE.symbol());

  private static final Set<String> RESUMING =
      Set.of(AbiFunction.RESUME.symbol(), AbiFunction.END_CLEANUP.symbol());
  private static final Pattern LEAVING =
      Pattern.compile(
          "__cxa_(begin_catch|(re)?throw|call_unexpected)|abort|_?exit|__(assert|stack_chk)_fail|_ZN?St.*__throw_.*");

  /**
   * A destructor that is called at {@code pc}, or has code there.
   *
   * @param copy tells the inlined copies of a destructor apart; 0 for a call
   */
  record Destructor(long pc, String function, long copy) {}

  /**
   * The instructions up to the next branch or call, which is at {@code end}.
   *
   * @param mayLoop whether that is a branch outside any destructor, as in a loop over an array
   */
  record Block(long end, List<Destructor> destructors, boolean mayLoop) {}

  private final GuestCode code;
  private final Set<Long> around;
  private final Map<Long, Block> blocks = new HashMap<>();
  private final Deque<Long> pending = new ArrayDeque<>();
  private final Set<Long> afterDestructors = new HashSet<>();
  private int instructions;
  private boolean resumes;
  private boolean callsHelper;
  private boolean callsTerminate;

  /** Follows the pad of the call at {@code pc}. */
  LandingPad(GuestCode code, long pc, long pad) {
    this.code = code;
    around = code.levelsAt(pc).stream().map(GuestCode.Level::id).collect(Collectors.toSet());
    for (pending.add(pad); !pending.isEmpty(); ) {
      blocks.computeIfAbsent(pending.pop(), this::follow);
    }
    blocks
        .entrySet()
        .removeIf(
            e ->
                e.getValue().destructors().isEmpty()
                    && !e.getValue().mayLoop()
                    && !afterDestructors.contains(e.getKey()));
    if (blocks.values().stream().allMatch(block -> block.destructors().isEmpty())) {
      blocks.clear();
    }
  }

  /** By their addresses, the blocks that have a destructor, follow one or may repeat one. */
  Map<Long, Block> blocks() {
    return blocks;
  }

  /**
   * Whether an exception that no {@code catch} of the source takes ends in {@code std::terminate}
   * here. In the table, that looks like a cleanup or like {@code catch (...)}.
   */
  boolean terminates(boolean listsCatchAll) {
    return listsCatchAll ? callsHelper : (callsHelper || callsTerminate) && !resumes;
  }

  private Block follow(long start) {
    List<Destructor> destructors = new ArrayList<>();
    NavigableMap<Long, DisassemblyLine> function = code.functionAround(start);
    long address = start;
    while (function.containsKey(address) && ++instructions < MAX_INSTRUCTIONS) {
      DisassemblyLine instruction = Objects.requireNonNull(function.get(address));
      long next = address + instruction.length();
      String callee = code.callee(instruction);
      Optional<GuestCode.Level> inlined = inlinedDestructor(address);
      if (inlined.isPresent()) {
        destructors.add(new Destructor(address, inlined.get().function(), inlined.get().id()));
      } else if (isCall(instruction) && SourceNames.isDestructor(callee)) {
        destructors.add(new Destructor(address, callee, 0));
        afterDestructors.add(next);
      }
      boolean goesOn = !NO_NEXT.matcher(instruction.text()).matches();
      if (!goesOn || isCall(instruction) || instruction.target().isPresent()) {
        if (!isLast(callee, inlined.isPresent())) {
          branch(instruction, goesOn);
        }
        if (callee.equals(AbiFunction.TERMINATE.symbol())) {
          // The optimiser keeps one such call for all copies, and gives it to any of them.
          destructors.removeIf(each -> each.copy() != 0);
        }
        return new Block(address, destructors, !isCall(instruction) && inlined.isEmpty());
      }
      address = next;
    }
    return new Block(address, destructors, false);
  }

  private void branch(DisassemblyLine instruction, boolean goesOn) {
    if (!isCall(instruction)) {
      instruction.target().ifPresent(pending::push);
    }
    if (goesOn) {
      pending.push(instruction.address() + instruction.length());
    }
  }

  static boolean isCall(DisassemblyLine instruction) {
    return CALL.matcher(instruction.text()).matches();
  }

  private boolean isLast(String callee, boolean inDestructor) {
    if (RESUMING.contains(callee)) {
      resumes = true;
    } else if (TERMINATING_HELPERS.contains(callee)) {
      callsHelper = true;
    } else if (callee.equals(AbiFunction.TERMINATE.symbol())) {
      callsTerminate |= !inDestructor; // That of a joinable std::thread calls it too.
    } else {
      return LEAVING.matcher(callee).matches();
    }
    return true;
  }

  /** The outermost one, unless the call that threw was in it already. */
  private Optional<GuestCode.Level> inlinedDestructor(long address) {
    return code.levelsAt(address).stream()
        .filter(level -> !around.contains(level.id()) && level.isDestructor())
        .reduce((inner, outer) -> outer);
  }
}
