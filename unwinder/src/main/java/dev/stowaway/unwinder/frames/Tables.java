package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SignalTrampoline;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.isa.Isa;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The guest's read-only tables, decoded once for each address. It holds no exception state, and is
 * good for as long as the same objects are mapped.
 */
public final class Tables {
  final Isa isa;
  final MemoryReader memory;
  final RegisterIndex registers;

  /** Any function at its first instruction. */
  final FramePlan entryPlan;

  private final CodeMap code;
  private final Personality personality;
  private final AddressTable<FramePlan> plans = new AddressTable<>();

  public Tables(Isa isa, MemoryReader memory, CodeMap code) {
    this.isa = isa;
    this.memory = memory;
    this.code = code;
    registers = new RegisterIndex(isa);
    entryPlan = new FramePlan(atEntry(isa), registers);
    personality = new Personality(isa, memory, code, CxxLibrary.of(code).typeIdentity());
  }

  public CodeMap code() {
    return code;
  }

  public Personality personality() {
    return personality;
  }

  /**
   * The plan for a frame, or null if no table covers it.
   *
   * @param pc an address within the frame's current instruction
   * @param resume where the frame goes on
   */
  @Nullable FramePlan plan(long pc, long resume) {
    FramePlan plan = plans.get(pc);
    if (plan != null) {
      return plan;
    }
    Optional<FrameDescription> description =
        code.describe(pc).or(() -> SignalTrampoline.describe(isa, memory, resume));
    if (description.isEmpty()) {
      return null;
    }
    plan = new FramePlan(description.get(), registers);
    plans.add(pc, plan);
    return plan;
  }

  /** makecontext fakes a return to the first byte of its trampoline, which no call precedes. */
  boolean isFiberBase(long returnAddress) {
    return code.describe(returnAddress)
        .filter(entry -> entry.function().start() == returnAddress)
        .isPresent();
  }

  private static FrameDescription atEntry(Isa isa) {
    int pushed = isa.calls().linkRegister().isPresent() ? 0 : isa.wordSize();
    int column = isa.calls().linkRegister().orElse(isa.registers().programCounter());
    AddressRange anywhere = new AddressRange(0, 0);
    UnwindRow row =
        new UnwindRow(
            anywhere,
            new CfaRule.RegisterOffset(isa.registers().stackPointer(), pushed),
            pushed == 0 ? Map.of() : Map.of(column, new RegisterRule.Offset(-pushed)),
            column,
            SigningKey.NONE,
            0);
    return new FrameDescription(anywhere, row, false, Optional.empty(), Optional.empty());
  }
}
