package dev.stowaway.emulator.linux.arch;

import static dev.stowaway.emulator.x64.X64Cpu.RAX;
import static dev.stowaway.emulator.x64.X64Cpu.RBP;
import static dev.stowaway.emulator.x64.X64Cpu.RBX;
import static dev.stowaway.emulator.x64.X64Cpu.RCX;
import static dev.stowaway.emulator.x64.X64Cpu.RDI;
import static dev.stowaway.emulator.x64.X64Cpu.RDX;
import static dev.stowaway.emulator.x64.X64Cpu.RIP;
import static dev.stowaway.emulator.x64.X64Cpu.RSI;
import static dev.stowaway.emulator.x64.X64Cpu.RSP;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.SignalFrame;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.x64.X64Cpu;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** A return address, a ucontext and a siginfo, with an FXSAVE area above them. */
final class X64SignalFrame implements SignalFrame {
  /** The order of {@code struct sigcontext}. */
  private static final int[] SAVED_REGISTERS = {
    8, 9, 10, 11, 12, 13, 14, 15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP
  };

  // Offsets in the frame.
  private static final int UCONTEXT = 8;
  private static final int REGISTERS = UCONTEXT + 40;
  private static final int EFLAGS = REGISTERS + 136;
  private static final int SEGMENTS = REGISTERS + 144;
  private static final int ERR = REGISTERS + 152;
  private static final int TRAPNO = REGISTERS + 160;
  private static final int OLDMASK = REGISTERS + 168;
  private static final int CR2 = REGISTERS + 176;
  private static final int FPSTATE = REGISTERS + 184;
  private static final int UC_SIGMASK = REGISTERS + 256;
  private static final int SIGINFO = UC_SIGMASK + 8;
  private static final int SIZE = SIGINFO + 128;

  // The error code of a page fault (Intel SDM, volume 3, section 4.7).
  private static final int PF_PRESENT = 1;
  private static final int PF_WRITE = 2;
  private static final int PF_USER = 4;
  private static final int PF_FETCH = 0x10;

  /** cs, gs, fs and ss. */
  private static final long USER_SEGMENTS = 0x002b_0000_0000_0033L;

  private static final long DIRECTION_FLAG = 0x400;
  private static final int ALIGNMENT = 16;
  private static final int FPSTATE_ALIGNMENT = 64;

  @Override
  public byte[] trampoline() {
    // mov $15, %rax; syscall
    return HexFormat.of().parseHex("48c7c00f0000000f05");
  }

  @Override
  public boolean kernelHasTrampoline() {
    return false;
  }

  @Override
  public void push(Cpu cpu, GuestMemory memory, long top, Contents contents) {
    Registers registers = cpu.registers();
    long flags = cpu.flags();
    long fpstate = (top - X64Cpu.FLOATING_POINT_SIZE) & -FPSTATE_ALIGNMENT;
    ByteBuffer frame = GuestMemory.structure(SIZE);
    frame.putLong(0, contents.returnAddress()).put(UCONTEXT + UC_STACK, contents.stack());
    for (int n = 0; n < SAVED_REGISTERS.length; n++) {
      frame.putLong(REGISTERS + n * Long.BYTES, registers.get(SAVED_REGISTERS[n]));
    }
    frame.putLong(EFLAGS, flags).putLong(SEGMENTS, USER_SEGMENTS);
    frame.putLong(OLDMASK, contents.mask()).putLong(CR2, contents.faultAddress());
    frame.putLong(TRAPNO, vector(contents.cause())).putLong(ERR, errorCode(memory, contents));
    frame.putLong(FPSTATE, fpstate).putLong(UC_SIGMASK, contents.mask());
    frame.put(SIGINFO, contents.info());

    // The handler finds the stack as a call would leave it.
    long address = ((fpstate - SIZE) & -ALIGNMENT) - Long.BYTES;
    memory.writeBytes(fpstate, cpu.floatingPointState());
    memory.writeBytes(address, GuestMemory.bytesOf(frame));
    cpu.setFloatingPointState(X64Cpu.initialFloatingPointState());
    cpu.setFlags(flags & ~DIRECTION_FLAG);
    cpu.setStackPointer(address);
    registers.set(RDI, contents.signal());
    registers.set(RSI, address + SIGINFO);
    registers.set(RDX, address + UCONTEXT);
    registers.set(RAX, 0);
  }

  private static int vector(Cause cause) {
    return switch (cause) {
      case NONE, DIVISION -> 0;
      case BREAKPOINT -> 3;
      case ILLEGAL_INSTRUCTION -> 6;
      case PROTECTION -> 13;
      case LOAD, STORE, FETCH -> 14;
    };
  }

  private static int errorCode(GuestMemory memory, Contents contents) {
    int code = PF_USER | (memory.allows(contents.faultAddress(), Pages.READ) ? PF_PRESENT : 0);
    return switch (contents.cause()) {
      case LOAD -> code;
      case STORE -> code | PF_WRITE;
      case FETCH -> code | PF_FETCH;
      default -> 0;
    };
  }

  @Override
  public Restored pop(Cpu cpu, GuestMemory memory) {
    long address = cpu.stackPointer() - Long.BYTES;
    ByteBuffer frame = memory.readStructure(address, SIGINFO);
    long fpstate = frame.getLong(FPSTATE);
    cpu.setFloatingPointState(
        fpstate == 0
            ? X64Cpu.initialFloatingPointState()
            : memory.readBytes(fpstate, X64Cpu.FLOATING_POINT_SIZE));
    for (int n = 0; n < SAVED_REGISTERS.length; n++) {
      cpu.registers().set(SAVED_REGISTERS[n], frame.getLong(REGISTERS + n * Long.BYTES));
    }
    cpu.setFlags(frame.getLong(EFLAGS));
    return new Restored(frame.getLong(UC_SIGMASK), address + UCONTEXT + UC_STACK);
  }
}
