package dev.stowaway.emulator.linux.abi;

import dev.stowaway.abi.guest.Registers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One system call. It returns its result, or a negated error number. */
@FunctionalInterface
public interface SystemCall {
  long run(Arguments arguments);

  /** The calls on one topic. */
  interface Group {
    /** Finds a call by the name that Linux gives it. */
    @Nullable SystemCall find(String name);
  }

  /** The running call's arguments, counted from 0. */
  record Arguments(Registers registers, List<Integer> argumentRegisters) {
    public long get(int index) {
      return registers.get(argumentRegisters.get(index));
    }

    public int getInt(int index) {
      return (int) get(index);
    }

    /** A 64-bit value that a 32-bit ISA passes in two arguments, the low half first. */
    public long getPair(int index) {
      return get(index + 1) << Integer.SIZE | get(index);
    }

    /** An argument of flags. The call fails with EINVAL if it has any but the known ones. */
    public int flags(int index, int known) {
      Errno.EINVAL.when((getInt(index) & ~known) != 0);
      return getInt(index);
    }
  }
}
