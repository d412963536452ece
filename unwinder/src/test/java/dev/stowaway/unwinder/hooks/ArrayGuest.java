package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.abi.memory.MemoryFault;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** An ARM64 guest with no CPU: an array for memory, and a test that plays the instructions. */
final class ArrayGuest implements Guest, Memory, Registers {
  static final long STACK_TOP = 0x40000;

  private final ByteBuffer bytes = ByteBuffer.allocate(0x80000);
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Long, Runnable> intercepts = new HashMap<>();
  private final CodeMap code;
  private LongPredicate badJumps = target -> false;
  private long pc;

  ArrayGuest(LoadedObject program) {
    code = new CodeMap(List.of(program));
  }

  /** Goes on for as long as the PC is somewhere that the runtime handles. */
  void run() {
    while (intercepts.containsKey(pc) || badJumps.test(pc)) {
      intercepts.getOrDefault(pc, () -> {}).run();
    }
  }

  @Override
  public long read(long address, int size) {
    long value = 0;
    for (int i = size - 1; i >= 0; i--) {
      value = value << 8 | Byte.toUnsignedLong(bytes.get(index(address + i)));
    }
    return value;
  }

  @Override
  public void write(long address, int size, long value) {
    for (int i = 0; i < size; i++) {
      bytes.put(index(address + i), (byte) (value >>> 8 * i));
    }
  }

  private int index(long address) {
    if (address < 0x1000 || address >= bytes.capacity()) {
      throw new MemoryFault(address);
    }
    return (int) address;
  }

  @Override
  public long get(int register) {
    return register == isa().registers().programCounter() ? pc : values.getOrDefault(register, 0L);
  }

  @Override
  public void set(int register, long value) {
    values.put(register, value);
  }

  @Override
  public long pc() {
    return pc;
  }

  @Override
  public void jump(long address) {
    pc = address;
  }

  @Override
  public Isa isa() {
    return Isa.ARM64;
  }

  @Override
  public Memory memory() {
    return this;
  }

  @Override
  public Registers registers() {
    return this;
  }

  @Override
  public CodeMap code() {
    return code;
  }

  @Override
  public void onLoad(Consumer<LoadedObject> listener) {
    code.objects().forEach(listener);
  }

  /** No second thread ever starts. */
  @Override
  public void onThreadStart(Runnable handler) {}

  /** Only the start of the arena exists, which is all that these tests reach. */
  @Override
  public long mapData(long size) {
    return STACK_TOP + 0x1000;
  }

  @Override
  public long mapHandled(Memory handler) {
    throw new AssertionError("no test here asks for the block of __cxa_get_globals");
  }

  @Override
  public boolean isExecutable(long address) {
    return code.isText(address) || address / 0x1000 == 9;
  }

  @Override
  public long mapCode(long size) {
    return 0x9000;
  }

  @Override
  public void intercept(long address, Runnable handler) {
    intercepts.put(address, handler);
  }

  @Override
  public Runnable listenAt(long address, Runnable listener) {
    throw new AssertionError("the runtime only intercepts");
  }

  @Override
  public void observe(long address, Runnable handler) {
    throw new AssertionError("the runtime only intercepts");
  }

  @Override
  public void onBadJump(LongPredicate handler) {
    badJumps = handler;
  }

  @Override
  public long sign(long pointer, long modifier, SigningKey key) {
    return pointer | (1 + Math.floorMod(pointer + modifier, 127L)) << 48;
  }

  @Override
  public int threadId() {
    return 1;
  }

  @Override
  public long threadStorage() {
    return STACK_TOP;
  }

  @Override
  public long mappingEnd(long address) {
    return STACK_TOP;
  }
}
