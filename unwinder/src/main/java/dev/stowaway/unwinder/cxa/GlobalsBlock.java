package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.event.UnwindEvent.WriteGlobals;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The block of {@code __cxa_get_globals}: a pointer to the current exception, and then the uncaught
 * count as an {@code unsigned int} (Itanium C++ ABI, exception handling, section 2.2.2).
 *
 * <p>Programs keep its address, even for use on other fibers, so no memory can stand for it. Each
 * load and store traps instead, and is answered for the stack that makes it.
 */
public record GlobalsBlock(CallFrame frame, Queries queries) implements Memory {
  /** The libraries point at different places in an exception, so each has a block of its own. */
  private static final int SPACING = 64;

  /**
   * {@code __cxa_get_globals()}.
   *
   * @param handler carries out each later access to the block
   */
  public void getGlobals(Guest guest, Memory handler) {
    Records records = queries.state().records();
    MeteredPort port = records.port();
    Arena arena = port.arena();
    long offset = (long) queries.runtime().library().ordinal() * SPACING;
    if (!records.uses(Repair.LIVE_GLOBALS)) {
      port.store(arena.snapshot(), pointerTo(offset, queries.current(Question.GLOBALS)));
      port.store(arena.word(arena.snapshot(), 1), queries.state().uncaught());
      frame.returnValue(arena.snapshot());
      return;
    }
    if (port.peek(arena.liveBlock()) == 0) {
      frame.memory().write(arena.liveBlock(), port.wordSize(), guest.mapHandled(handler));
    }
    frame.returnValue(port.peek(arena.liveBlock()) + offset);
  }

  @Override
  public long read(long address, int size) {
    int offset = (int) (address % SPACING);
    long current = 0;
    if (offset < wordSize()) {
      current = queries.current(Question.GLOBALS);
      // Without that repair the link is where an exception keeps a displaced address.
      if (queries.state().records().uses(Repair.RECORD_PER_THROW)) {
        queries.state().linkCaught();
      }
    }
    boolean counts = offset + size > wordSize() && offset < wordSize() + Integer.BYTES;
    ByteBuffer block = image(pointerTo(address, current), counts ? queries.countUncaught() : 0);
    return block.getLong(offset) & (-1L >>> (Long.SIZE - size * Byte.SIZE));
  }

  @Override
  public void write(long address, int size, long value) {
    int offset = (int) (address % SPACING);
    if (offset >= wordSize() + Integer.BYTES) {
      return; // Padding, or EHABI's list of cleanups, which records replace.
    }
    ExceptionState state = queries.state();
    ByteBuffer block = image(pointerTo(address, state.current()), state.uncaught());
    for (int i = 0; i < size; i++) {
      block.put(offset + i, (byte) (value >>> (i * Byte.SIZE)));
    }
    long pointer =
        wordSize() == Long.BYTES ? block.getLong(0) : Integer.toUnsignedLong(block.getInt(0));
    long current = pointer == 0 ? 0 : pointer - toLibraryHeader(address);
    long uncaught = Integer.toUnsignedLong(block.getInt(wordSize()));
    state.write(current, uncaught);
    if (state.records().listening()) {
      state.records().report(new WriteGlobals(frame.site(), current, uncaught));
    }
  }

  private ByteBuffer image(long pointer, long uncaught) {
    ByteBuffer block = ByteBuffer.allocate(SPACING + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return block.putLong(0, pointer).putInt(wordSize(), (int) uncaught);
  }

  private long pointerTo(long block, long exception) {
    return exception == 0 ? 0 : exception + toLibraryHeader(block);
  }

  private int toLibraryHeader(long block) {
    CxxLibrary library = block / SPACING % 2 == 0 ? CxxLibrary.LIBSTDCXX : CxxLibrary.LIBCXXABI;
    return library.layout(frame.isa()).offset(Part.CXA_EXCEPTION);
  }

  private int wordSize() {
    return frame.isa().wordSize();
  }
}
