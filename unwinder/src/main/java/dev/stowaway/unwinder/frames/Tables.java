package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.Limit;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.SignalTrampoline;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.isa.Isa;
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
  final long maxFrames;

  /** Any function at its first instruction. */
  final FramePlan entryPlan;

  private final CodeMap code;
  private final Personality personality;
  private final AddressTable<FramePlan> plans = new AddressTable<>();

  public Tables(Isa isa, MemoryReader memory, CodeMap code) {
    this(isa, memory, code, Limit.WALK_DEPTH.usual());
  }

  public Tables(Isa isa, MemoryReader memory, CodeMap code, long maxFrames) {
    this.maxFrames = maxFrames;
    this.isa = isa;
    this.memory = memory;
    this.code = code;
    registers = new RegisterIndex(isa);
    entryPlan = new FramePlan(FrameDescription.atEntry(isa, 0, 0), registers);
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
    Optional<FrameDescription> description = describe(pc, resume);
    if (description.isEmpty()) {
      return null;
    }
    plan = new FramePlan(description.get(), registers);
    plans.put(pc, plan);
    return plan;
  }

  /** An EHABI entry for a signal trampoline says less than the kernel's frame holds. */
  private Optional<FrameDescription> describe(long pc, long resume) {
    return switch (isa.exceptionAbi()) {
      case ITANIUM -> code.describe(pc).or(() -> SignalTrampoline.describe(isa, memory, resume));
      case EHABI -> SignalTrampoline.describe(isa, memory, resume).or(() -> code.describe(pc));
    };
  }

  boolean isStackBase(long pc, long resume) {
    return StackBase.isAt(isa, memory, code, pc, resume);
  }
}
