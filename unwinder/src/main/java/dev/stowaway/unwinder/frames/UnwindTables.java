package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.Limit;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.ShadowCallStack;
import dev.stowaway.abi.frame.SignalTrampoline;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.unwinder.inference.CodeAnalyzer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The guest's read-only tables, decoded once for each address. It holds no exception state, and is
 * good for as long as the same objects are mapped.
 */
public final class UnwindTables {
  final Isa isa;
  final MemoryReader memory;
  final RegisterIndex registers;
  final long maxFrames;

  /** Any function at its first instruction. */
  final FramePlan entryPlan;

  private final Guest guest;
  private final CodeMap code;
  private final AddressTable<FramePlan> plans = new AddressTable<>();
  private final Lazy<CodeAnalyzer> analyzer;

  /** Tables for looking at a guest, which read its memory in a given way. */
  public UnwindTables(Guest guest, MemoryReader memory, CodeMap code) {
    this(guest, memory, code, Limit.WALK_DEPTH.usual());
  }

  public UnwindTables(Guest guest, MemoryReader memory, CodeMap code, long maxFrames) {
    this.maxFrames = maxFrames;
    this.guest = guest;
    this.isa = guest.isa();
    this.memory = memory;
    this.code = code;
    registers = RegisterIndex.forIsa(isa);
    entryPlan = new FramePlan(FrameDescription.atEntry(isa, 0, 0), registers, false);
    analyzer = new Lazy<>(() -> new CodeAnalyzer(isa, memory, code));
  }

  public CodeMap code() {
    return code;
  }

  public Guest guest() {
    return guest;
  }

  public long maxFrames() {
    return maxFrames;
  }

  /** Whether a function that was really called could return to this address. */
  public boolean isReturnAddress(long address) {
    return isExecutable(address) && (followsCall(address) || isCalledByUs(address));
  }

  boolean followsCall(long address) {
    return analyzer().callBefore(address).isPresent();
  }

  /** The kernel calls signal handlers, and the runtime destructors, with no call instruction. */
  boolean isCalledByUs(long address) {
    if (!isExecutable(address)) {
      return false;
    }
    long site = isa.withinCall(address);
    FramePlan plan = plan(site, address);
    return plan != null
        && (plan.description.signalFrame()
            || code.objectAt(site).filter(each -> !(each instanceof MappedElf)).isPresent());
  }

  CodeAnalyzer analyzer() {
    return analyzer.get();
  }

  boolean isExecutable(long pointer) {
    return guest.isExecutable(isa.instructionAddress(pointer));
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
    boolean precedesFunction =
        !description.get().signalFrame() && new StackBase(this).startsFunction(pc + 1);
    plan =
        new FramePlan(ShadowCallStack.follow(isa, description.get()), registers, precedesFunction);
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
}
