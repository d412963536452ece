package dev.stowaway.emulator.linux.arch;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Mapping.Origin;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;

/**
 * Linux's "kuser helpers": routines at fixed addresses, through which code for CPUs before ARMv6K
 * gets atomics and its thread pointer.
 */
final class ArmKuserHelpers {
  private static final long PAGE = 0xffff_0000L;
  private static final long CMPXCHG64 = PAGE + 0xf60;
  private static final long MEMORY_BARRIER = PAGE + 0xfa0;
  private static final long CMPXCHG = PAGE + 0xfc0;
  private static final long GET_TLS = PAGE + 0xfe0;
  private static final long VERSION = PAGE + 0xffc;

  /** The helpers' version, which is the number of 32-byte slots that they take. */
  private static final int SLOTS = 5;

  private static final int RETURN = 0xe12fff1e; // bx lr
  private static final int STORE_FAILED = 0x03330001; // teqeq r3, #1
  private static final int SET_RESULT = 0xe2730000; // rsbs r0, r3, #0: 0 and carry for success

  private ArmKuserHelpers() {}

  static void map(AddressSpace space) {
    space.map(PAGE, PAGE + Pages.SIZE, Pages.CODE, Origin.anonymous("[vectors]"));
    place(
        space,
        CMPXCHG64,
        0xe92d00f0, // push {r4-r7}
        0xe1c040d0, // ldrd r4, r5, [r0]
        0xe1c160d0, // ldrd r6, r7, [r1]
        0xe1b20f9f, // ldrexd r0, r1, [r2]
        0xe0303004, // eors r3, r0, r4
        0x00313005, // eorseq r3, r1, r5
        0x01a23f96, // strexdeq r3, r6, r7, [r2]
        STORE_FAILED,
        0x0afffff9, // beq to the ldrexd
        SET_RESULT,
        0xe8bd00f0, // pop {r4-r7}
        RETURN);
    place(space, MEMORY_BARRIER, RETURN); // One thread runs at a time.
    place(
        space,
        CMPXCHG,
        0xe1923f9f, // ldrex r3, [r2]
        0xe0533000, // subs r3, r3, r0
        0x01823f91, // strexeq r3, r1, [r2]
        STORE_FAILED,
        0x0afffffa, // beq to the ldrex
        SET_RESULT,
        RETURN);
    place(space, GET_TLS, 0xee1d0f70 /* mrc p15, 0, r0, c13, c0, 3 */, RETURN);
    place(space, VERSION, SLOTS);
  }

  private static void place(AddressSpace space, long address, int... words) {
    space.memory().load(address, ByteBuffer.wrap(Cpu.assemble(words)));
  }
}
