package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.unwinder.inference.CodeAnalyzer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A frame that the tables leave out, or may describe wrongly. Its code gives candidates for its
 * row, and one is believed only if the return address that it leads to comes from a call of this
 * function. Nothing here depends on where a stack ends, so a neighbouring stack cannot mislead it.
 */
final class OpaqueFrame {
  /** How far above a nameless function that never returns its return address is looked for. */
  private static final int MAX_NAMELESS_FRAME = 4096;

  sealed interface Verdict {
    /** It has a caller, to which the row leads. */
    record Called(UnwindRow row) implements Verdict {}

    /** The stack begins here. */
    record Base() implements Verdict {}

    record Undecided() implements Verdict {}
  }

  /** How well a row is borne out by the return address that it leads to. */
  private enum Support {
    NONE,
    POSSIBLE,
    CERTAIN
  }

  /** Where a row says that the frame ends, and what it says that the frame returns to. */
  private record Caller(long cfa, long returnAddress) {}

  private final UnwindTables tables;
  private final FrameRegisters registers;
  private final Cost cost;
  private final LongPredicate isRecord;
  private final long pc;
  private final long resume;

  OpaqueFrame(
      UnwindTables tables,
      FrameRegisters registers,
      Cost cost,
      LongPredicate isRecord,
      long pc,
      long resume) {
    this.tables = tables;
    this.registers = registers;
    this.cost = cost;
    this.isRecord = isRecord;
    this.pc = pc;
    this.resume = resume;
  }

  /** Takes what the tables say about the frame, if anything. */
  Verdict examine(@Nullable FrameDescription listed) {
    if (isRecord.test(resume)) {
      return new Verdict
          .Undecided(); // A record that does not name its slot says nothing of a caller.
    }
    if (!tables.isExecutable(resume) && pc == tables.isa.instructionAddress(resume)) {
      // A call has faulted on its first instruction, so the function has no frame yet.
      return new Verdict.Called(tables.entryPlan.row);
    }
    if (!tables.isExecutable(resume) || new StackBase(tables).isAt(pc, resume)) {
      return new Verdict.Base();
    }
    Optional<Symbol> function = tables.code().symbolAt(pc);
    boolean sized = function.filter(symbol -> symbol.size() != 0).isPresent();
    Optional<CodeAnalyzer.Route> route =
        function.map(symbol -> routeFrom(symbol.pointer())).filter(CodeAnalyzer.Route::reached);
    cost.tableLookups++;
    cost.codeReadings++;
    Optional<CodeAnalyzer.Exit> exit = tables.analyzer().exit(pc, resume);
    Optional<UnwindRow> byReturn = exit.map(CodeAnalyzer.Exit::row);
    // A fiber's first function gets its work in callee-saved registers, which no caller would do.
    if (byReturn.isEmpty() && route.filter(CodeAnalyzer.Route::usesSavedRegisters).isPresent()) {
      return new Verdict.Base();
    }
    Optional<UnwindRow> byEntry = route.flatMap(CodeAnalyzer.Route::row);
    // The likeliest come first. A label with no size need not be where its function begins.
    List<UnwindRow> candidates =
        Stream.of(
                byEntry.filter(row -> sized),
                exit.filter(way -> !way.passesCall()).map(CodeAnalyzer.Exit::row),
                Optional.ofNullable(listed).map(FrameDescription::row),
                byReturn,
                byEntry)
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    Optional<UnwindRow> best = best(candidates, byReturn.isPresent());
    if (best.isPresent()) {
      return new Verdict.Called(best.get());
    }
    if (byEntry.isPresent()) {
      return withoutCaller(byEntry.get(), sized && (listed == null || listed.lsda().isPresent()));
    }
    return listed == null
        ? searchForCaller(route.map(CodeAnalyzer.Route::mayLeave).orElse(true))
        : new Verdict.Undecided();
  }

  private Optional<UnwindRow> best(List<UnwindRow> candidates, boolean returns) {
    Optional<UnwindRow> best = Optional.empty();
    for (UnwindRow row : candidates) {
      Support support =
          callerBy(row).map(caller -> supportOf(caller, returns)).orElse(Support.NONE);
      if (support == Support.CERTAIN) {
        return Optional.of(row);
      } else if (support == Support.POSSIBLE && best.isEmpty()) {
        best = Optional.of(row);
      }
    }
    return best;
  }

  private Support supportOf(Caller caller, boolean returns) {
    long address = caller.returnAddress;
    if (isRecord.test(address) || tables.isCalledByUs(address)) {
      return Support.CERTAIN;
    }
    if (!tables.isExecutable(address)
        || (!tables.followsCall(address)
            && new StackBase(tables).isAt(tables.isa.withinCall(address), address))) {
      return Support.NONE;
    }
    OptionalLong call = tables.analyzer().callBefore(address);
    if (call.orElse(0) != 0) {
      CodeAnalyzer.Route route = routeFrom(call.getAsLong());
      Optional<Caller> confirmed = route.row().flatMap(this::callerBy);
      if (confirmed.isPresent()) {
        return confirmed.get().equals(caller) ? Support.CERTAIN : Support.NONE;
      } else if (route.complete() && !route.reached()) {
        return Support.NONE;
      }
    }
    // A function that returns will go to this address. For one that does not, it takes a call.
    boolean aligned = caller.cfa % (2L * tables.isa.wordSize()) == 0;
    return returns || (call.isPresent() && aligned) ? Support.POSSIBLE : Support.NONE;
  }

  /** The function's entry is known, and by its prologue no call has led here. */
  private Verdict withoutCaller(UnwindRow row, boolean mayBeCompiled) {
    RegisterRule rule = row.rule(row.returnAddressColumn());
    if (FrameRegisters.givesAddress(rule)) {
      FramePlan plan = planFor(row);
      return decided(!registers.isLost(plan.cfaIndex));
    }
    // Only on 32-bit ARM does a compiler let a function that never returns lose its link register.
    return decided(!mayBeCompiled || tables.isa.exceptionAbi() != ExceptionAbi.EHABI);
  }

  /**
   * With no row from the function's own entry, each direct call that has left a return address
   * above is tried for one.
   *
   * @param mayLeave whether the function might return, to a call that does not name it
   */
  private Verdict searchForCaller(boolean mayLeave) {
    boolean mayBeCalled = false;
    int size = tables.isa.wordSize();
    long start = registers.stackPointer();
    for (long at = start; at < start + MAX_NAMELESS_FRAME; at += size) {
      long address;
      try {
        cost.wordsRead++;
        address = tables.isa.stripSignature(tables.memory.read(at, size));
      } catch (MemoryFault endOfStack) {
        break;
      }
      OptionalLong call =
          tables.isExecutable(address)
              ? tables.analyzer().callBefore(address)
              : OptionalLong.empty();
      if (call.orElse(0) == 0) {
        mayBeCalled |= mayLeave && (call.isPresent() || tables.isCalledByUs(address));
        continue;
      }
      CodeAnalyzer.Route route = routeFrom(call.getAsLong());
      if (route.row().flatMap(this::callerBy).filter(c -> c.returnAddress == address).isPresent()) {
        return new Verdict.Called(route.row().get());
      }
      mayBeCalled |= route.reached() || (mayLeave && !route.complete());
    }
    return decided(!mayBeCalled);
  }

  private CodeAnalyzer.Route routeFrom(long entry) {
    cost.tableLookups++;
    cost.codeReadings++;
    return tables.analyzer().route(entry, pc);
  }

  /** Empty if the row needs a register that is lost, or a word that is not there. */
  private Optional<Caller> callerBy(UnwindRow row) {
    FramePlan plan = planFor(row);
    try {
      long cfa = registers.cfaBy(plan, resume);
      long value =
          plan.isPopped
              ? registers.get(plan.returnAddressIndex)
              : registers.operand(plan.returnAddress, cfa);
      if (FrameRegisters.givesAddress(plan.returnAddress)) {
        cost.wordsRead++;
        value = tables.memory.read(value, tables.isa.wordSize());
      }
      return Optional.of(new Caller(cfa, tables.isa.stripSignature(value)));
    } catch (StowawayException unreadable) {
      return Optional.empty();
    }
  }

  private static Verdict decided(boolean isBase) {
    return isBase ? new Verdict.Base() : new Verdict.Undecided();
  }

  private FramePlan planFor(UnwindRow row) {
    return new FramePlan(FrameDescription.of(row), tables.registers, false);
  }
}
