package dev.stowaway.unwinder.call;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.CallingConvention;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import java.util.OptionalInt;

/**
 * The runtime's side of the calling convention. An entry point has no frame until it needs one to
 * call guest code from; a continuation finds that frame again.
 */
public final class CallFrame {
  private static final int LOCALS = 16;
  private static final int CONTEXT = 48;

  private final Isa isa;
  private final Registers registers;
  private final Memory memory;
  private final CallingConvention calls;
  private final RuntimeCode code;
  private final int wordSize;
  private final int sp;
  private final int fp;
  private boolean pushed;

  /** Takes whether the thread is in a frame already, rather than at a function's entry. */
  public CallFrame(Guest guest, RuntimeCode code, boolean pushed) {
    isa = guest.isa();
    registers = guest.registers();
    memory = guest.memory();
    calls = guest.isa().calls();
    this.code = code;
    wordSize = guest.isa().wordSize();
    sp = guest.isa().registers().stackPointer();
    fp = guest.isa().registers().framePointer();
    this.pushed = pushed;
  }

  public Isa isa() {
    return isa;
  }

  /** The guest's memory, for what a compiled runtime would keep in its frame. */
  public Memory memory() {
    return memory;
  }

  /** Where the runtime's own frame at an address catches exceptions, as a landing pad; or 0. */
  public long catchAllAt(long pc) {
    return code.catchAllAt(pc);
  }

  /** Goes on somewhere else, with the registers as they are. */
  public void jump(long target) {
    registers.jump(target);
  }

  boolean isPushed() {
    return pushed;
  }

  /** An argument of the entry point. One that is on the stack must be read before a push. */
  public long argument(int index) {
    int onStack = index - calls.arguments().size();
    return onStack < 0
        ? registers.get(calls.arguments().get(index))
        : memory.read(registers.get(sp) + pushedByCall() + (long) onStack * wordSize, wordSize);
  }

  /** Where the caller wants a returned class object. */
  public long resultAddress() {
    return registers.get(calls.indirectResult());
  }

  /** What the function that returned to a continuation gave back. */
  public long result() {
    return registers.get(calls.result());
  }

  /** The exception that a landing pad was entered with. */
  public long landedException() {
    return registers.get(calls.landingData().get(0));
  }

  /** An address within the call that entered the runtime. */
  public long site() {
    return pushed ? registers.pc() : isa.withinCall(returnAddress());
  }

  /** Makes sure that there is a frame, in which the thread stands at the given place. */
  public void push(Continuation place) {
    if (!pushed) {
      long cfa = registers.get(sp) + pushedByCall();
      memory.write(cfa - wordSize, wordSize, returnAddress());
      // As a compiled function would, so that a scheme finds here whatever a frame can offer.
      memory.write(cfa - 2L * wordSize, wordSize, registers.get(fp));
      registers.set(sp, cfa - RuntimeCode.FRAME_SIZE);
      pushed = true;
    }
    registers.jump(code.addressOf(place));
  }

  /** One of the frame's four local variables. */
  public long local(int index) {
    return memory.read(registers.get(sp) + LOCALS + (long) index * wordSize, wordSize);
  }

  public void setLocal(int index, long value) {
    memory.write(registers.get(sp) + LOCALS + (long) index * wordSize, wordSize, value);
  }

  /** The address of the frame's {@code _Unwind_Context}. */
  public long context() {
    return registers.get(sp) + CONTEXT;
  }

  /** Calls a guest function, which will return to a continuation. */
  public void call(long function, Continuation then, long... arguments) {
    push(then);
    pass(arguments);
    link(code.addressOf(then));
    registers.jump(function);
  }

  /** Starts again as if the running frame had just called the runtime. */
  public void enterFrom(long returnAddress) {
    link(returnAddress);
    pushed = false;
  }

  private void link(long returnAddress) {
    OptionalInt link = calls.linkRegister();
    if (link.isPresent()) {
      registers.set(link.getAsInt(), returnAddress);
    } else {
      registers.set(sp, registers.get(sp) - wordSize);
      memory.write(registers.get(sp), wordSize, returnAddress);
    }
  }

  /** Lets a guest function return to the runtime's caller. */
  public void tailCall(long function, long... arguments) {
    pop();
    pass(arguments);
    registers.jump(function);
  }

  public void returnValue(long value) {
    registers.set(calls.result(), value);
    returnVoid();
  }

  public void returnVoid() {
    pop();
    long target = returnAddress();
    if (calls.linkRegister().isEmpty()) {
      registers.set(sp, registers.get(sp) + wordSize);
    }
    registers.jump(target);
  }

  /** Brings back the state of the entry point's first instruction. */
  private void pop() {
    if (pushed) {
      long cfa = registers.get(sp) + RuntimeCode.FRAME_SIZE;
      calls
          .linkRegister()
          .ifPresent(link -> registers.set(link, memory.read(cfa - wordSize, wordSize)));
      registers.set(fp, memory.read(cfa - 2L * wordSize, wordSize));
      registers.set(sp, cfa - pushedByCall());
      pushed = false;
    }
  }

  /** Arguments that have no register go to the bottom of the frame. */
  private void pass(long... arguments) {
    int inRegisters = calls.arguments().size();
    for (int i = 0; i < arguments.length; i++) {
      if (i < inRegisters) {
        registers.set(calls.arguments().get(i), arguments[i]);
      } else {
        memory.write(
            registers.get(sp) + (long) (i - inRegisters) * wordSize, wordSize, arguments[i]);
      }
    }
  }

  private long returnAddress() {
    OptionalInt link = calls.linkRegister();
    return link.isPresent()
        ? registers.get(link.getAsInt())
        : memory.read(registers.get(sp), wordSize);
  }

  private int pushedByCall() {
    return calls.linkRegister().isPresent() ? 0 : wordSize;
  }
}
