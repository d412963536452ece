package dev.stowaway.unwinder.record;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.event.UnwindEvent.SlotTest;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.UnwindTables;
import dev.stowaway.unwinder.record.AccessListener.Access;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.GuestThread;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The port for one call into the runtime, through which the runtime's own state goes as well. */
public final class MeteredPort implements Port {
  /** For each frame of the deepest walk: more than any needs, and by default under a second. */
  private static final int ACCESSES_PER_FRAME = 8;

  private final Guest guest;
  private final Memory memory;
  private final Arena arena;
  private final CodeMap code;
  private final EventSink events;
  private final AccessListener listener;
  private final Cost cost;
  private final Supplier<FrameCursor> walks;
  private final long maxAccesses;
  private long accesses;
  private long lastStore;
  private @Nullable FrameCursor lastWalk;
  private @Nullable PortFrame lastFrame;

  /** Takes the way to start a walk at the running code, which a scheme may ask for. */
  public MeteredPort(
      UnwindTables tables,
      Arena arena,
      Observers observers,
      Cost cost,
      Supplier<FrameCursor> walks) {
    this.guest = tables.guest();
    this.memory = guest.memory();
    this.arena = arena;
    this.code = tables.code();
    this.events = observers.events();
    this.listener = observers.accesses();
    this.cost = cost;
    this.walks = walks;
    maxAccesses = ACCESSES_PER_FRAME * Math.max(tables.maxFrames(), Limit.WALK_DEPTH.usual());
  }

  @Override
  public Isa isa() {
    return guest.isa();
  }

  @Override
  public int wordSize() {
    return arena.wordSize();
  }

  @Override
  public long load(long address) {
    return load(address, wordSize());
  }

  long load(long address, int size) {
    step(Access.LOAD, address);
    cost.wordsRead++;
    return memory.read(address, size);
  }

  @Override
  public void store(long address, long value) {
    store(address, wordSize(), value);
  }

  public void store(long address, int size, long value) {
    step(Access.STORE, address);
    cost.wordsWritten++;
    memory.write(address, size, value);
  }

  @Override
  public boolean compareAndSwap(long address, long expected, long value) {
    return compareAndSwap(address, wordSize(), expected, value);
  }

  private boolean compareAndSwap(long address, int size, long expected, long value) {
    step(Access.COMPARE_AND_SWAP, address);
    cost.wordsRead++;
    if (memory.read(address, size) != expected) {
      return false;
    }
    cost.wordsWritten++;
    memory.write(address, size, value);
    return true;
  }

  @Override
  public long loadRegister(int register) {
    stepAtRegister(Access.LOAD, register);
    return guest.registers().get(register);
  }

  @Override
  public void storeRegister(int register, long value) {
    stepAtRegister(Access.STORE, register);
    guest.registers().set(register, value);
    if (lastFrame != null && !isa().calls().calleeSaved().contains(register)) {
      // A landing in that frame must not bring back the value that a signal frame has saved.
      lastFrame.cursor().setRegister(register, value);
    }
  }

  private void stepAtRegister(Access access, int register) {
    if (!isa().registers().names().containsKey(register)) {
      throw new StowawayException(
          "the scheme asked for register %d, which %s does not have; give a DWARF number, or override Scheme.supports"
              .formatted(register, isa()));
    }
    step(access, 0);
    if (!isa().calls().calleeSaved().contains(register)) {
      cost.threadLocalAccesses++;
    }
  }

  /** Atomically adds to a counter, and returns the sum. */
  long add(long address, int size, long amount) {
    long old;
    do {
      old = load(address, size);
    } while (!compareAndSwap(address, size, old, old + amount));
    return old + amount;
  }

  /** Marks an access, at which another thread or a signal handler may get to run. */
  void step(Access access, long address) {
    if (++accesses > maxAccesses) {
      throw new StowawayException(
          "one call into the exception runtime did not end after %d memory accesses; its records form a cycle, or the scheme loops"
              .formatted(maxAccesses));
    }
    listener.before(access, address);
    if (access != Access.LOAD) {
      lastStore = address;
    }
  }

  /** Reads a word for a report, with no cost and no step, so that tracing changes nothing. */
  public long peek(long address) {
    return memory.read(address, wordSize());
  }

  public Arena arena() {
    return arena;
  }

  CodeMap code() {
    return code;
  }

  long mappingEnd(long address) {
    return guest.mappingEnd(address);
  }

  /** Where the last store went; 0 for a register. */
  long lastStore() {
    return lastStore;
  }

  /** Where the scheme's last walk stands, if it made one. */
  @Nullable FrameCursor lastWalk() {
    return lastWalk;
  }

  @Override
  public long globals() {
    return arena.globals();
  }

  @Override
  public GuestThread thread() {
    cost.threadLocalAccesses++;
    return new GuestThread(guest.threadId(), guest.threadStorage());
  }

  @Override
  public long liveRecords() {
    return load(arena.count());
  }

  @Override
  public long spareWord(long exception) {
    return ExceptionHeader.at(this, exception).spareWord();
  }

  /** Starts the same walk as a scheme gets, for the runtime's own use. */
  public FrameCursor walk() {
    return walks.get();
  }

  @Override
  public Frame stack() {
    lastWalk = walks.get();
    return frameAt(lastWalk);
  }

  public Frame frameAt(FrameCursor cursor) {
    if (lastFrame == null || lastFrame.cursor() != cursor) {
      lastFrame = new PortFrame(cursor, this, guest, code);
    }
    return lastFrame;
  }

  @Override
  public long stackEnd(long stackPointer) {
    cost.threadLocalAccesses++;
    return guest.mappingEnd(stackPointer);
  }

  @Override
  public boolean isInArena(long address) {
    return arena.isRecord(address);
  }

  @Override
  public boolean isText(long address) {
    cost.textTests++;
    return code.isText(address);
  }

  @Override
  public boolean isInSection(String name, long address) {
    cost.textTests++;
    return code.objectAt(address)
        .flatMap(object -> object.section(name))
        .filter(section -> section.contains(address))
        .isPresent();
  }

  @Override
  public long strip(long pointer) {
    return guest.isa().stripSignature(pointer);
  }

  @Override
  public void reportSlotTest(Frame frame, long value, SlotVerdict verdict) {
    if (events.listening()) {
      events.accept(new SlotTest(frame.pc(), frame.slot(), value, verdict));
    }
  }
}
