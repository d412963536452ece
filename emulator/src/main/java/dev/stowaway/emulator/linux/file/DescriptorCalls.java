package dev.stowaway.emulator.linux.file;

import static dev.stowaway.emulator.linux.file.Descriptors.O_ACCMODE;
import static dev.stowaway.emulator.linux.file.Descriptors.O_APPEND;
import static dev.stowaway.emulator.linux.file.Descriptors.O_CLOEXEC;
import static dev.stowaway.emulator.linux.file.Descriptors.O_NONBLOCK;
import static dev.stowaway.emulator.linux.file.Descriptors.O_RDONLY;
import static dev.stowaway.emulator.linux.file.Descriptors.O_WRONLY;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.Descriptors.Description;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.vfs.Node;
import dev.stowaway.emulator.memory.Pages;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The calls on descriptors, apart from those that read, write or wait. */
final class DescriptorCalls implements SystemCall.Group {
  private static final int F_DUPFD = 0;
  private static final int F_GETFD = 1;
  private static final int F_SETFD = 2;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;
  private static final int F_GETLK = 5;
  private static final int F_SETLK = 6;
  private static final int F_SETLKW = 7;
  private static final int F_GETLK64 = 12;
  private static final int F_SETLK64 = 13;
  private static final int F_SETLKW64 = 14;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int FD_CLOEXEC = 1;
  private static final int F_RDLCK = 0;
  private static final int F_WRLCK = 1;
  private static final int F_UNLCK = 2;

  private static final int LOCK_SH = 1;
  private static final int LOCK_EX = 2;
  private static final int LOCK_NB = 4;
  private static final int LOCK_UN = 8;

  private static final int FIONREAD = 0x541b;
  private static final int FIONBIO = 0x5421;
  private static final int FIONCLEX = 0x5450;
  private static final int FIOCLEX = 0x5451;

  private static final int POSIX_FADV_NOREUSE = 5;

  private final GuestProcess process;
  private final Descriptors descriptors;

  /** The locks of {@code flock}, which are LOCK_SH or LOCK_EX. */
  private final Map<Description, Integer> locks = new HashMap<>();

  DescriptorCalls(FileSystem files) {
    process = files.process;
    descriptors = files.descriptors;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "close" -> a -> descriptors.close(a.getInt(0));
      case "dup" -> a -> descriptors.duplicate(a.getInt(0), 0, false);
      case "dup2" -> a -> descriptors.duplicateTo(a.getInt(0), a.getInt(1), false);
      case "dup3" -> this::duplicateWithFlags;
      case "pipe" -> a -> pipe(a.get(0), 0);
      case "pipe2" -> a -> pipe(a.get(0), a.getInt(1));
      case "lseek" -> a -> file(a).seek(signed(a.get(1)), a.getInt(2));
      case "_llseek" -> this::seekFar;
      case "fcntl" -> this::control;
      case "ioctl" -> this::deviceControl;
      case "flock" -> this::lockFile;
      case "fsync", "fdatasync" -> this::sync;
      case "ftruncate" -> a -> truncate(a, signed(a.get(1)));
      // On 32-bit ARM a 64-bit argument takes an even pair of registers.
      case "ftruncate_pair" -> a -> truncate(a, a.getPair(2));
      case "fallocate" -> a -> allocate(a, a.get(2), a.get(3));
      case "fallocate_pair" -> a -> allocate(a, a.getPair(2), a.getPair(4));
      case "fadvise64" -> a -> advise(a, a.get(2), a.getInt(3));
      case "arm_fadvise64_64" -> a -> advise(a, a.getPair(4), a.getInt(1));
      default -> null;
    };
  }

  private OpenFile file(Arguments a) {
    return descriptors.file(a.getInt(0));
  }

  private long signed(long word) {
    return Cursor.signExtend(word, process.wordSize * Byte.SIZE);
  }

  private long duplicateWithFlags(Arguments a) {
    Errno.EINVAL.when((a.getInt(2) & ~O_CLOEXEC) != 0 || a.getInt(0) == a.getInt(1));
    return descriptors.duplicateTo(a.getInt(0), a.getInt(1), a.getInt(2) != 0);
  }

  private long pipe(long address, int flags) {
    process.lacks((flags & ~(O_NONBLOCK | O_CLOEXEC)) != 0, Errno.EINVAL);
    process.memory.require(address, 2L * Integer.BYTES, Pages.WRITE);
    Errno.EMFILE.when(!descriptors.hasRoomFor(2));
    Pipe pipe = new Pipe();
    int readEnd = descriptors.open(pipe.new ReadEnd(), flags | O_RDONLY);
    int writeEnd = descriptors.open(pipe.new WriteEnd(), flags | O_WRONLY);
    process.memory.write(address, Integer.BYTES, readEnd);
    process.memory.write(address + Integer.BYTES, Integer.BYTES, writeEnd);
    return 0;
  }

  /** A 32-bit ISA passes the offset in halves, and gets the position back through a pointer. */
  private long seekFar(Arguments a) {
    long offset = a.get(1) << Integer.SIZE | a.get(2);
    process.memory.write(a.get(3), Long.BYTES, file(a).seek(offset, a.getInt(4)));
    return 0;
  }

  private long control(Arguments a) {
    int descriptor = a.getInt(0);
    Description description = descriptors.get(descriptor);
    int command = a.getInt(1);
    int value = a.getInt(2);
    return switch (command) {
      case F_DUPFD, F_DUPFD_CLOEXEC -> descriptors.duplicate(descriptor, value, command != F_DUPFD);
      case F_GETFD -> descriptors.closesOnExec(descriptor) ? FD_CLOEXEC : 0;
      case F_SETFD -> descriptors.setCloseOnExec(descriptor, (value & FD_CLOEXEC) != 0);
      case F_GETFL -> description.flags;
      case F_SETFL -> {
        int unmodelled = Descriptors.O_ASYNC | OpenCalls.directFlag(process.cpu.isa());
        process.lacks((value & unmodelled) != 0, Errno.EINVAL);
        yield setFlags(descriptor, O_APPEND | O_NONBLOCK | Descriptors.O_NOATIME, value);
      }
      case F_GETLK, F_GETLK64 -> lockRange(a, false);
      case F_SETLK, F_SETLKW, F_SETLK64, F_SETLKW64 -> lockRange(a, true);
      default -> throw process.lacking(Errno.EINVAL);
    };
  }

  private long setFlags(int descriptor, int mask, int values) {
    Description description = descriptors.usable(descriptor);
    description.flags = (description.flags & ~mask) | (values & mask);
    return 0;
  }

  /** A record lock keeps out only other processes, and the machine has none. */
  private long lockRange(Arguments a, boolean sets) {
    int mode = descriptors.usable(a.getInt(0)).flags & O_ACCMODE;
    long type = process.memory.read(a.get(2), Short.BYTES);
    long whence = process.memory.read(a.get(2) + Short.BYTES, Short.BYTES);
    Errno.EINVAL.when(type > (sets ? F_UNLCK : F_WRLCK) || whence > SeekableFile.SEEK_END);
    if (sets) {
      Errno.EBADF.when(
          (type == F_RDLCK && mode == O_WRONLY) || (type == F_WRLCK && mode == O_RDONLY));
    } else {
      process.memory.write(a.get(2), Short.BYTES, F_UNLCK);
    }
    return 0;
  }

  private long lockFile(Arguments a) {
    Description owner = descriptors.usable(a.getInt(0));
    int kind = a.getInt(1) & ~LOCK_NB;
    Errno.EINVAL.when(kind != LOCK_SH && kind != LOCK_EX && kind != LOCK_UN);
    locks.keySet().removeIf(each -> each == owner || each.isClosed());
    if (kind == LOCK_UN) {
      return 0;
    }
    LongSupplier take =
        () -> {
          locks.put(owner, kind);
          return 0;
        };
    if (canLock(owner, kind)) {
      return take.getAsLong();
    }
    Errno.EAGAIN.when((a.getInt(1) & LOCK_NB) != 0);
    return process.scheduler.block(
        new Wait(
            () -> "a lock on a file",
            ProcessClock.NEVER,
            () -> canLock(owner, kind),
            ending -> ending == Wait.Ending.READY ? take.getAsLong() : Errno.ERESTARTSYS.result()));
  }

  private boolean canLock(Description owner, int kind) {
    Optional<Node> file = owner.file.node();
    return file.isEmpty()
        || locks.entrySet().stream()
            .filter(lock -> !lock.getKey().isClosed() && lock.getKey().file.node().equals(file))
            .allMatch(lock -> kind == LOCK_SH && lock.getValue() == LOCK_SH);
  }

  private long deviceControl(Arguments a) {
    OpenFile file = file(a);
    return switch (a.getInt(1)) {
      case FIOCLEX, FIONCLEX -> descriptors.setCloseOnExec(a.getInt(0), a.getInt(1) == FIOCLEX);
      case FIONBIO ->
          setFlags(
              a.getInt(0),
              O_NONBLOCK,
              process.memory.read(a.get(2), Integer.BYTES) == 0 ? 0 : O_NONBLOCK);
      case FIONREAD -> {
        process.memory.write(a.get(2), Integer.BYTES, file.available());
        yield 0;
      }
      default -> Errno.ENOTTY.result();
    };
  }

  private long sync(Arguments a) {
    file(a).sync();
    return 0;
  }

  private long truncate(Arguments a, long size) {
    Errno.EINVAL.when(size < 0);
    writable(a, Errno.EINVAL, Errno.EINVAL).resize(size);
    return 0;
  }

  private long allocate(Arguments a, long offset, long length) {
    Errno.EINVAL.when(offset < 0 || length <= 0);
    process.lacks(a.getInt(1) != 0, Errno.EOPNOTSUPP);
    GrantedFile file =
        writable(a, Errno.EBADF, file(a).node().isEmpty() ? Errno.ESPIPE : Errno.ENODEV);
    Errno.EFBIG.when(offset + length < 0);
    if (offset + length > file.size()) {
      file.resize(offset + length);
    }
    return 0;
  }

  private GrantedFile writable(Arguments a, Errno ifReadOnly, Errno ifNotRegular) {
    ifReadOnly.when((descriptors.usable(a.getInt(0)).flags & O_ACCMODE) == O_RDONLY);
    if (file(a) instanceof GrantedFile file) {
      return file;
    }
    throw ifNotRegular.failure();
  }

  /** All the advice is about caching, which no guest can observe. */
  private long advise(Arguments a, long length, int advice) {
    file(a).seek(0, SeekableFile.SEEK_CUR);
    Errno.EINVAL.when(length < 0 || advice < 0 || advice > POSIX_FADV_NOREUSE);
    return 0;
  }
}
