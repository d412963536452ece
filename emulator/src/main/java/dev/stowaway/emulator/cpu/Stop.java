package dev.stowaway.emulator.cpu;

/** Why a CPU stopped, in terms that hold for every ISA. */
public enum Stop {
  /** The budget is used up, or another thread asked for a stop. */
  PAUSED,
  /** The PC is just past a system-call instruction. */
  SYSTEM_CALL,
  /** The PC is at {@link Cpu#trapInstruction}. */
  TRAP,
  /** The PC is at an instruction given to {@link Cpu#watch}. */
  WATCHED,
  /** A listener has called {@link Cpu#stopAfterInstruction}. */
  REQUESTED,
  /** The PC is at a read of the cycle counter, for {@link Cpu#supplyCounter} to carry out. */
  COUNTER_READ,
  /** The PC is just past an instruction that the engine lacks and Java has emulated. */
  EMULATED,
  /** The PC is not in executable memory. */
  BAD_JUMP,
  BAD_ACCESS,
  MISALIGNED_ACCESS,
  /** The instruction is privileged, on an ISA that tells this from an illegal one. */
  PROTECTION_FAULT,
  /** The architecture reserves the instruction as permanently undefined, as with {@code ud2}. */
  ILLEGAL_INSTRUCTION,
  /** The engine lacks the instruction, but a newer processor may have it. */
  UNKNOWN_INSTRUCTION,
  BREAKPOINT,
  DIVIDE_ERROR
}
