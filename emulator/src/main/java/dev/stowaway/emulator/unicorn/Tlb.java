package dev.stowaway.emulator.unicorn;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Mends two things that make Unicorn's software TLB slow (qemu/accel/tcg/cputlb.c), by wrapping the
 * function that fills an entry. The guest can see neither.
 *
 * <ul>
 *   <li>Every entry has TLB_NOTDIRTY, which sends each store through a check for changed code, and
 *       2.0 never clears it. It is cleared for data pages. Other pages keep it: code may change in
 *       them, and only the slow path refuses a store to a read-only page.
 *   <li>The table grows only when it is flushed, which a guest that maps nothing never causes. It
 *       is flushed after many misses, and again after twice as many.
 * </ul>
 */
final class Tlb {
  /**
   * Takes the place of {@code CPUClass.tlb_fill}. The address of its state follows the code.
   *
   * <pre>{@code
   * if (type != MMU_INST_FETCH && --until_flush == 0) {
   *   until_flush = next_interval, next_interval *= 2, tlb_flush(cpu);
   * }
   * filled = tlb_fill(cpu, address, size, type, mmu_index, probe, return_address);
   * if (address is in one of the ranges) tlb_set_dirty(cpu, address);
   * return filled;
   * }</pre>
   *
   * A fetch never flushes, since a memory hook may cause one while Unicorn holds an entry.
   */
  static final HostCode FILL =
      new HostCode(
          """
          53              push %rbx
          55              push %rbp
          4154            push %r12
          488b1d68000000  mov end(%rip), %rbx
          4889fd          mov %rdi, %rbp
          4989f4          mov %rsi, %r12
          83f902          cmp $2, %ecx
          7427            je 1f
          48ff4b18        decq 24(%rbx)
          7521            jnz 1f
          52              push %rdx
          51              push %rcx
          4150            push %r8
          4151            push %r9
          488b4320        mov 32(%rbx), %rax
          48894318        mov %rax, 24(%rbx)
          48d16320        shlq 32(%rbx)
          ff5310          call *16(%rbx)
          4159            pop %r9
          4158            pop %r8
          59              pop %rcx
          5a              pop %rdx
          4889ef          mov %rbp, %rdi
          4c89e6          mov %r12, %rsi
          50              1: push %rax
          ff742428        push 40(%rsp)
          ff13            call *(%rbx)
          48890424        mov %rax, (%rsp)
          488d4b18        lea 24(%rbx), %rcx
          4883c110        2: add $16, %rcx
          4883790800      cmpq $0, 8(%rcx)
          7415            je 3f
          4c89e0          mov %r12, %rax
          482b01          sub (%rcx), %rax
          483b4108        cmp 8(%rcx), %rax
          73e9            jae 2b
          4889ef          mov %rbp, %rdi
          4c89e6          mov %r12, %rsi
          ff5308          call *8(%rbx)
          58              3: pop %rax
          59              pop %rcx
          415c            pop %r12
          5d              pop %rbp
          5b              pop %rbx
          c3              ret
          """,
          """
          fd7bbaa9  stp x29, x30, [sp, -96]!
          f30301a9  stp x19, x0, [sp, 16]
          e10b02a9  stp x1, x2, [sp, 32]
          e31303a9  stp x3, x4, [sp, 48]
          e51b04a9  stp x5, x6, [sp, 64]
          f3030058  ldr x19, end
          7f080071  cmp w3, 2
          20010054  b.eq 1f
          69aa41a9  ldp x9, x10, [x19, 24]
          290500f1  subs x9, x9, 1
          690e00f9  str x9, [x19, 24]
          a1000054  b.ne 1f
          49f97fd3  lsl x9, x10, 1
          6aa601a9  stp x10, x9, [x19, 24]
          690a40f9  ldr x9, [x19, 16]
          20013fd6  blr x9
          e08741a9  1: ldp x0, x1, [sp, 24]
          e28f42a9  ldp x2, x3, [sp, 40]
          e49743a9  ldp x4, x5, [sp, 56]
          e62740f9  ldr x6, [sp, 72]
          690240f9  ldr x9, [x19]
          20013fd6  blr x9
          e02b00f9  str x0, [sp, 80]
          e08741a9  ldp x0, x1, [sp, 24]
          69620091  add x9, x19, 24
          2a2dc1a9  2: ldp x10, x11, [x9, 16]!
          cb0000b4  cbz x11, 3f
          2a000acb  sub x10, x1, x10
          5f010beb  cmp x10, x11
          82ffff54  b.hs 2b
          690640f9  ldr x9, [x19, 8]
          20013fd6  blr x9
          e02b40f9  3: ldr x0, [sp, 80]
          f30b40f9  ldr x19, [sp, 16]
          fd7bc6a8  ldp x29, x30, [sp], 96
          c0035fd6  ret
          """);

  // The state: three functions, two counts, and then each range's start and size. Size 0 ends them.
  private static final int UNTIL_FLUSH = 24;
  private static final int NEXT_INTERVAL = 32;
  private static final int RANGES = 40;
  private static final int RANGE_SIZE = 2 * Long.BYTES;

  /** Unicorn holds at most so many regions. */
  private static final int MAX_RANGES = 1024;

  /** Twice the size of a new table. */
  private static final int FIRST_INTERVAL = 512;

  /** The last release whose source is known to declare the functions as they are called here. */
  private static final int LAST_KNOWN_VERSION = 0x02_01_04;

  /** Unicorn never numbers its one CPU. */
  private static final int UNASSIGNED_CPU_INDEX = -1;

  private final Memory memory = new Memory(RANGES + (MAX_RANGES + 1) * RANGE_SIZE);
  private final ByteBuffer state = HostMemory.view(Pointer.nativeValue(memory), memory.size());
  private int rangesEnd = RANGES;
  private @Nullable JffiFunction setDirty;
  private long cpu;
  private long code;

  /** Wraps the function of a CPU that exists already. An unknown build is left as it is. */
  void wrapFill(NativeLibrary library, String arch, long uc) {
    try {
      int version = library.getFunction("uc_version").invokeInt(new Object[] {0L, 0L}) >>> 8;
      if (version >> 16 == 2 && version <= LAST_KNOWN_VERSION) {
        Object[] arguments = {uc, UNASSIGNED_CPU_INDEX};
        cpu = library.getFunction("qemu_get_cpu_" + arch).invokeLong(arguments);
        if (cpu != 0) {
          wrap(library, arch, version >> 8 != 0x02_00);
        }
      }
    } catch (UnsatisfiedLinkError notExported) {
      // The guest is only slower.
    }
  }

  boolean isWrapped() {
    return code != 0;
  }

  /** Notes a region that is writable and not executable. */
  void addData(long start, long size) {
    state.putLong(rangesEnd, start).putLong(rangesEnd + Long.BYTES, size);
    rangesEnd += RANGE_SIZE;
    state.putLong(rangesEnd + Long.BYTES, 0);
  }

  /** Forgets the region at an address. Unicorn flushes the table then, and may shrink it. */
  void regionChanges(long start) {
    for (int at = RANGES; at < rangesEnd; at += RANGE_SIZE) {
      if (state.getLong(at) == start) {
        rangesEnd -= RANGE_SIZE;
        state.put(at, state, rangesEnd, RANGE_SIZE);
      }
    }
    state.putLong(rangesEnd + Long.BYTES, 0);
    state.putLong(UNTIL_FLUSH, FIRST_INTERVAL).putLong(NEXT_INTERVAL, 2 * FIRST_INTERVAL);
  }

  /** Clears the flag of a page that is in no range, for as long as it stays in the table. */
  void skipStoreCheck(long address) {
    if (setDirty != null) {
      setDirty.call(cpu, address, 0, 0, 0);
    }
  }

  void release() {
    if (isWrapped()) {
      HostMemory.munmap(code, Engine.PAGE_SIZE);
    }
    memory.close();
  }

  private void wrap(NativeLibrary library, String arch, boolean hasVirtualTlb) {
    String name =
        hasVirtualTlb
            ? "unicorn_fill_tlb_"
            : arch.equals("x86_64") ? "x86_cpu_tlb_fill_" : "arm_cpu_tlb_fill_";
    long fill = JffiFunction.in(library, name + arch).address();
    long flush = JffiFunction.in(library, "tlb_flush_" + arch).address();
    setDirty = JffiFunction.in(library, "tlb_set_dirty_" + arch);
    // The CPU's class is the last part of the CPU's own allocation (cpu_x86_init, cpu_arm_init).
    ByteBuffer object = HostMemory.allocationAt(cpu);
    for (int at = (object.limit() & -Long.BYTES) - Long.BYTES; at >= 0; at -= Long.BYTES) {
      if (object.getLong(at) == fill) {
        state.putLong(fill).putLong(setDirty.address()).putLong(flush);
        regionChanges(0);
        byte[] routine = FILL.bytes();
        byte[] whole = Arrays.copyOf(routine, routine.length + Long.BYTES);
        ByteBuffer.wrap(whole)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(routine.length, Pointer.nativeValue(memory));
        code = HostMemory.mapCode(whole);
        object.putLong(at, code);
        return;
      }
    }
  }
}
