package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.event.UnwindEvent.SlotTest;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Memory;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.runtime.AccessListener.Access;
import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.GuestThread;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The port for one call into the runtime, through which the runtime's own state goes as well. */
final class MeteredPort implements Port {
  /** For each frame of the deepest walk: more than any needs, and by default under a second. */
  private static final int ACCESSES_PER_FRAME = 8;

  private final Guest guest;
  private final Memory memory;
  private final Arena arena;
  private final Linkage linkage;
  private final EventSink events;
  private final AccessListener listener;
  private final Cost cost;
  private final Supplier<FrameCursor> walks;
  private final long maxAccesses;
  private long accesses;
  private long lastStore;
  private @Nullable FrameCursor lastWalk;
  private @Nullable PortFrame lastFrame;

  MeteredPort(
      Installation installation,
      Linkage linkage,
      Observers observers,
      Cost cost,
      Supplier<FrameCursor> walks) {
    this.guest = installation.guest();
    this.memory = guest.memory();
    this.arena = installation.arena();
    this.linkage = linkage;
    this.events = observers.events();
    this.listener = observers.accesses();
    this.cost = cost;
    this.walks = walks;
    maxAccesses = ACCESSES_PER_FRAME * Math.max(installation.maxFrames(), Limit.WALK_DEPTH.usual());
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

  void store(long address, int size, long value) {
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
    return new ExceptionHeader(this, linkage.layout(), exception).spareWord();
  }

  @Override
  public Frame stack() {
    lastWalk = walks.get();
    return frameAt(lastWalk);
  }

  Frame frameAt(FrameCursor cursor) {
    if (lastFrame == null || lastFrame.cursor() != cursor) {
      lastFrame = new PortFrame(cursor, this, guest, linkage.code());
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
    return linkage.code().isText(address);
  }

  @Override
  public boolean isInSection(String name, long address) {
    return linkage
        .code()
        .objectAt(address)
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
