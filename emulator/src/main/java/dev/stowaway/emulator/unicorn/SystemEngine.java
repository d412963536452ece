package dev.stowaway.emulator.unicorn;

import com.kenai.jffi.Closure;
import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import dev.stowaway.emulator.unicorn.LibUnicorn.CodeCallback;
import dev.stowaway.emulator.unicorn.LibUnicorn.CpuidCallback;
import dev.stowaway.emulator.unicorn.LibUnicorn.TlbCallback;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import unicorn.UnicornConst;
import unicorn.X86Const;

/** The x86-64 core, which no Java binding carries, through the system's library and JNA. */
public final class SystemEngine extends Engine {
  /** Is told of each newly translated block, before it runs. */
  @FunctionalInterface
  public interface TranslationListener {
    /** Returns true if it has dropped the translation, which must then not run. */
    boolean translated(long address, int size);
  }

  // UC_CTL_WRITE(type, number of arguments)
  private static final int CTL_CPU_MODEL = 7 | 1 << 26 | 1 << 30;
  private static final int CTL_REMOVE_CACHE = 9 | 2 << 26 | 1 << 30;
  private static final int CTL_TLB_TYPE = 12 | 1 << 26 | 1 << 30;
  private static final int TLB_VIRTUAL = 1;
  private static final int HOOK_EDGE_GENERATED = 1 << 15;
  private static final int TB_SIZE_OFFSET = 10;
  private static final int HOOK_TLB_FILL = 1 << 17;
  private static final int NO_INSTRUCTION = X86Const.UC_X86_INS_INVALID;

  // The scratch memory holds the three arrays of a batch call. Single values use the first.
  private static final int MAX_BATCH = Long.SIZE;
  private static final int POINTERS = MAX_BATCH * Long.BYTES;
  private static final int IDS = 2 * POINTERS;
  private static final int SCRATCH_SIZE = IDS + MAX_BATCH * Integer.BYTES;

  private static boolean verified;

  private final JffiFunction emuStart = JffiFunction.in(library, "uc_emu_start");
  private final JffiFunction readBatch = JffiFunction.in(library, "uc_reg_read_batch");
  private final JffiFunction writeBatch = JffiFunction.in(library, "uc_reg_write_batch");
  private final Memory scratchMemory = new Memory(SCRATCH_SIZE);
  private final ByteBuffer scratch = scratchMemory.getByteBuffer(0, SCRATCH_SIZE);
  private final long scratchAddress = Pointer.nativeValue(scratchMemory);

  /** JNA frees the native side of a callback that Java no longer refers to. */
  private final List<Callback> callbacks = new ArrayList<>();

  private final List<Closure.Handle> closures = new ArrayList<>();

  /** Whether the block that is about to be entered has been dropped. */
  private boolean dropped;

  SystemEngine(int cpuModel) {
    super(LibUnicorn.load(), open(cpuModel), "x86_64");
    for (int i = 0; i < MAX_BATCH; i++) {
      scratch.putLong(POINTERS + i * Long.BYTES, scratchAddress + (long) i * Long.BYTES);
    }
    traps.stopAtSystemCall(X86Const.UC_X86_INS_SYSCALL);
    hookEverywhere(UnicornConst.UC_HOOK_MEM_INVALID, this::onInvalidAccess);
    // Unicorn 2.1's own TLB drops an address's top 12 bits. 2.0 keeps them, and refuses this call.
    if (LibUnicorn.uc_ctl(uc, CTL_TLB_TYPE, TLB_VIRTUAL, 0) == UnicornConst.UC_ERR_OK) {
      TlbCallback identity =
          (u, page, type, entry, user) -> {
            HostMemory.view(entry, 12).putLong(page).putInt(UnicornConst.UC_PROT_ALL);
            return 1;
          };
      hook(HOOK_TLB_FILL, identity, 1, 0, NO_INSTRUCTION);
      tlb.wrapFill(library, "x86_64", uc);
    }
  }

  /** Opens a core in ring 3. The first call tests on a spare core that this build allows that. */
  public static synchronized SystemEngine openInUserMode(int cpuModel) {
    if (!verified) {
      try (SystemEngine spare = new SystemEngine(cpuModel)) {
        HiddenFlags.enterUserMode(spare);
        HiddenFlags.verify(spare);
      }
      verified = true;
    }
    SystemEngine engine = new SystemEngine(cpuModel);
    HiddenFlags.enterUserMode(engine);
    return engine;
  }

  private static long open(int cpuModel) {
    long[] uc = new long[1];
    require(LibUnicorn.uc_open(UnicornConst.UC_ARCH_X86, UnicornConst.UC_MODE_64, uc));
    require(LibUnicorn.uc_ctl(uc[0], CTL_CPU_MODEL, cpuModel, 0));
    return uc[0];
  }

  /** Runs a handler at each {@code cpuid}. It returns true if it has set the results itself. */
  public void onCpuid(BooleanSupplier handler) {
    CpuidCallback callback = (u, user) -> handler.getAsBoolean() ? 1 : 0;
    hook(UnicornConst.UC_HOOK_INSN, callback, 1, 0, X86Const.UC_X86_INS_CPUID);
  }

  /** Unicorn reports nothing until some block has ended in a jump (tb_find, in cpu-exec.c). */
  public void onTranslation(TranslationListener listener) {
    Closure callback =
        arguments -> {
          // The second argument of a uc_hook_edge_gen_t is the new uc_tb.
          Pointer fields = new Pointer(arguments.getLong(1));
          long address = fields.getLong(0);
          dropped =
              listener.translated(address, Short.toUnsignedInt(fields.getShort(TB_SIZE_OFFSET)));
          if (dropped) {
            // Writing the PC leaves the block, but neither ends the run nor restarts its budget.
            write(X86Const.UC_X86_REG_RIP, address);
          }
        };
    hookEverywhere(HOOK_EDGE_GENERATED, callback);
  }

  /** A {@code uc_cb_eventmem_t}, which returns 0 to refuse the access. */
  private void onInvalidAccess(Closure.Buffer arguments) {
    int type = (int) arguments.getLong(1);
    boolean isStore =
        type == UnicornConst.UC_MEM_WRITE_UNMAPPED || type == UnicornConst.UC_MEM_WRITE_PROT;
    boolean fetch =
        type == UnicornConst.UC_MEM_FETCH_UNMAPPED || type == UnicornConst.UC_MEM_FETCH_PROT;
    Exit reason = fetch ? Exit.BAD_FETCH : Exit.BAD_ACCESS;
    arguments.setLongReturn(faulted(reason, arguments.getLong(2), isStore) ? 1 : 0);
  }

  /** For a hook that runs often. jffi calls it in a fraction of JNA's time. */
  private void hookEverywhere(int type, Closure callback) {
    Closure.Handle handle = JffiFunction.callback(callback);
    closures.add(handle);
    hook(type, handle.getAddress(), 1, 0, NO_INSTRUCTION);
  }

  /** An address range that ends before it begins stands for all addresses. */
  private void hook(int type, Callback callback, long first, long last, int instruction) {
    callbacks.add(callback);
    long function = Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
    hook(type, function, first, last, instruction);
  }

  private void hook(int type, long function, long first, long last, int instruction) {
    require(
        LibUnicorn.uc_hook_add(uc, scratchAddress, type, function, 0, first, last, instruction));
  }

  @Override
  void start(long pc, long budget) {
    if ((int) emuStart.call(uc, pc, NO_END, 0, budget) != UnicornConst.UC_ERR_OK) {
      // Any other error has called a hook, and the reason that the hook recorded is kept.
      exitWith(Exit.INVALID_INSTRUCTION, 0);
    }
  }

  @Override
  public void stop() {
    LibUnicorn.uc_emu_stop(uc);
  }

  @Override
  public long read(int register) {
    scratch.putLong(0, 0);
    require(LibUnicorn.uc_reg_read(uc, register, scratchAddress));
    return scratch.getLong(0);
  }

  @Override
  public void write(int register, long value) {
    scratch.putLong(0, value);
    require(LibUnicorn.uc_reg_write(uc, register, scratchAddress));
  }

  @Override
  public byte[] readWide(int register, int size) {
    require(LibUnicorn.uc_reg_read(uc, register, scratchAddress));
    return scratchMemory.getByteArray(0, size);
  }

  @Override
  public void writeWide(int register, byte[] value) {
    scratch.put(0, value);
    require(LibUnicorn.uc_reg_write(uc, register, scratchAddress));
  }

  @Override
  public long readSlots(int[] ids, long[] values, int slot, long missing) {
    int count = 0;
    for (long rest = missing; rest != 0; rest &= rest - 1) {
      scratch.putInt(IDS + count++ * Integer.BYTES, ids[Long.numberOfTrailingZeros(rest)]);
    }
    require((int) readBatch.call(uc, scratchAddress + IDS, scratchAddress + POINTERS, count, 0));
    count = 0;
    for (long rest = missing; rest != 0; rest &= rest - 1) {
      values[Long.numberOfTrailingZeros(rest)] = scratch.getLong(count++ * Long.BYTES);
    }
    return missing;
  }

  @Override
  public void writeSlots(int[] ids, long[] values, long slots) {
    int count = 0;
    for (long rest = slots; rest != 0; rest &= rest - 1) {
      int slot = Long.numberOfTrailingZeros(rest);
      scratch.putInt(IDS + count * Integer.BYTES, ids[slot]);
      scratch.putLong(count++ * Long.BYTES, values[slot]);
    }
    require((int) writeBatch.call(uc, scratchAddress + IDS, scratchAddress + POINTERS, count, 0));
  }

  @Override
  long saveToNewContext() {
    require(LibUnicorn.uc_context_alloc(uc, scratchAddress));
    long context = scratch.getLong(0);
    require(LibUnicorn.uc_context_save(uc, context));
    return context;
  }

  @Override
  void freeContext(long context) {
    require(LibUnicorn.uc_context_free(context));
  }

  @Override
  public void restoreContext(long context) {
    require(LibUnicorn.uc_context_restore(uc, context));
  }

  @Override
  public void dropTranslations(long start, long end) {
    require(LibUnicorn.uc_ctl(uc, CTL_REMOVE_CACHE, start, end));
  }

  @Override
  public void onBlock(BlockListener listener) {
    CodeCallback callback =
        (u, address, size, user) -> {
          if (!dropped) {
            listener.enter(address, size);
          }
        };
    hook(UnicornConst.UC_HOOK_BLOCK, callback, 1, 0, NO_INSTRUCTION);
  }

  @Override
  void destroy() {
    require(LibUnicorn.uc_close(uc));
    callbacks.clear();
    closures.forEach(Closure.Handle::dispose);
    scratchMemory.close();
  }
}
