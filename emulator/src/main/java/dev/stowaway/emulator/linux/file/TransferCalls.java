package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.Descriptors.Description;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.Signals;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The system calls that read and write. */
public record TransferCalls(GuestProcess process, Descriptors descriptors, Signals signals)
    implements SystemCall.Group {
  /** Linux cuts a larger request short. */
  private static final int MAX_RW_COUNT = 0x7fff_f000;

  /** The most that Java holds at once. Only one buffer on a regular file can have more. */
  private static final int MAX_TRANSFER = 16 << 20;

  private static final int IOV_MAX = 1024;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "read" -> this::readSingle;
      case "readv" -> this::readVector;
      case "write" -> this::writeSingle;
      case "writev" -> this::writeVector;
      case "pread64" -> a -> at(a, a.get(3), this::readSingle);
      case "pwrite64" -> a -> at(a, a.get(3), this::writeSingle);
      // On 32-bit ARM the offset takes an even pair of registers.
      case "pread64_pair" -> a -> at(a, a.getPair(4), this::readSingle);
      case "pwrite64_pair" -> a -> at(a, a.getPair(4), this::writeSingle);
      case "preadv" -> a -> at(a, vectorOffset(a), this::readVector);
      case "pwritev" -> a -> at(a, vectorOffset(a), this::writeVector);
      case "sendfile" -> a -> sendFile(a, process.wordSize);
      case "sendfile64" -> a -> sendFile(a, Long.BYTES);
      default -> null;
    };
  }

  private Description source(Arguments a) {
    return openUnless(a, Descriptors.O_WRONLY);
  }

  private Description target(Arguments a) {
    return openUnless(a, Descriptors.O_RDONLY);
  }

  private Description openUnless(Arguments a, int wrongMode) {
    Description description = descriptors.usable(a.getInt(0));
    Errno.EBADF.when((description.flags & Descriptors.O_ACCMODE) == wrongMode);
    return description;
  }

  private long readSingle(Arguments a) {
    Description source = source(a);
    return inPieces(source, a, piece -> read(source, piece));
  }

  private long writeSingle(Arguments a) {
    Description target = target(a);
    return inPieces(target, a, piece -> write(target, gather(piece), 0));
  }

  private long readVector(Arguments a) {
    return read(source(a), vector(a));
  }

  private long writeVector(Arguments a) {
    return write(target(a), gather(vector(a)), 0);
  }

  /** Programs count on a regular file to transfer all that they ask for. */
  private static long inPieces(
      Description description, Arguments a, ToLongFunction<List<AddressRange>> transfer) {
    Errno.EFAULT.when(a.get(2) < 0);
    long start = a.get(1);
    long total = Math.min(a.get(2), MAX_RW_COUNT);
    for (long done = 0; ; done += MAX_TRANSFER) {
      long end = start + Math.min(total, done + MAX_TRANSFER);
      long count = transfer.applyAsLong(List.of(new AddressRange(start + done, end)));
      if (count < MAX_TRANSFER || !(description.file instanceof SeekableFile)) {
        return done + count;
      }
    }
  }

  private long vectorOffset(Arguments a) {
    return process.wordSize == Long.BYTES ? a.get(3) : a.getPair(3);
  }

  /** Copies from one regular file to another. For the rest, callers fall back on read and write. */
  private long sendFile(Arguments a, int offsetSize) {
    Description target = target(a);
    Description source = descriptors.usable(a.getInt(1));
    Errno.EBADF.when((source.flags & Descriptors.O_ACCMODE) == Descriptors.O_WRONLY);
    if (!(source.file instanceof SeekableFile from) || (target.flags & Descriptors.O_APPEND) != 0) {
      return Errno.EINVAL.result();
    }
    process.lacks(!(target.file instanceof SeekableFile), Errno.EINVAL);
    long start = a.get(2) == 0 ? from.position : process.memory.read(a.get(2), offsetSize);
    Errno.EINVAL.when(start < 0 || a.get(3) < 0);
    long count = Math.max(0, Math.min(Math.min(a.get(3), MAX_RW_COUNT), from.size() - start));
    for (long done = 0; done < count; done += MAX_TRANSFER) {
      write(target, from.bytes(start + done, (int) Math.min(MAX_TRANSFER, count - done)), 0);
    }
    if (a.get(2) == 0) {
      from.position = start + count;
    } else {
      process.memory.write(a.get(2), offsetSize, start + count);
    }
    return count;
  }

  private List<AddressRange> vector(Arguments a) {
    Errno.EINVAL.when(a.getInt(2) < 0 || a.getInt(2) > IOV_MAX);
    List<AddressRange> buffers = new ArrayList<>();
    long room = MAX_TRANSFER;
    for (int i = 0; i < a.getInt(2); i++) {
      long start = process.word(a.get(1), 2 * i);
      long size = Math.min(room, process.word(a.get(1), 2 * i + 1));
      Errno.EINVAL.when(size < 0);
      buffers.add(new AddressRange(start, start + size));
      room -= size;
    }
    return buffers;
  }

  private static int size(List<AddressRange> buffers) {
    long size = 0;
    for (AddressRange buffer : buffers) {
      size += buffer.size();
    }
    return (int) size;
  }

  private byte[] gather(List<AddressRange> buffers) {
    ByteBuffer bytes = ByteBuffer.allocate(size(buffers));
    for (AddressRange buffer : buffers) {
      bytes.put(process.memory.readBytes(buffer.start(), (int) buffer.size()));
    }
    return bytes.array();
  }

  private long read(Description source, List<AddressRange> buffers) {
    if (size(buffers) == 0) {
      return 0;
    }
    BooleanSupplier ready = () -> source.file.canRead(size(buffers));
    if (!ready.getAsBoolean()) {
      return await(source, "input from a descriptor", ready, 0, () -> read(source, buffers));
    }
    // Check the buffer first, so that a call with a bad one does not consume input.
    process.memory.require(buffers.get(0).start(), Math.min(1, buffers.get(0).size()), Pages.WRITE);
    ByteBuffer bytes = ByteBuffer.wrap(source.file.read(size(buffers)));
    for (AddressRange buffer : buffers) {
      byte[] part = new byte[(int) Math.min(buffer.size(), bytes.remaining())];
      bytes.get(part);
      process.memory.writeBytes(buffer.start(), part);
    }
    return bytes.limit();
  }

  /** Makes a transfer at an offset, and leaves the file's position as it was. */
  private long at(Arguments a, long offset, SystemCall transfer) {
    OpenFile file = descriptors.file(a.getInt(0));
    long position = file.seek(0, SeekableFile.SEEK_CUR);
    file.seek(offset, SeekableFile.SEEK_SET);
    try {
      return transfer.run(a);
    } finally {
      file.seek(position, SeekableFile.SEEK_SET);
    }
  }

  private long write(Description target, byte[] bytes, int offset) {
    if (target.file instanceof SeekableFile file && bytes.length > 0) {
      if ((target.flags & Descriptors.O_APPEND) != 0) {
        file.position = file.size();
      }
      int count = file.write(bytes, offset);
      if ((target.flags & Descriptors.O_SYNC) != 0) {
        file.sync();
      }
      return count;
    }
    int done = offset;
    BooleanSupplier ready = () -> target.file.canWrite(bytes);
    while (done < bytes.length) {
      if (!ready.getAsBoolean()) {
        int sofar = done;
        return await(
            target, "room in a descriptor", ready, done, () -> write(target, bytes, sofar));
      }
      try {
        done += target.file.write(bytes, done);
      } catch (Errno.Failure brokenPipe) {
        SignalInfo info = SignalInfo.fromGuest(SignalInfo.SIGPIPE, SignalInfo.SI_USER);
        signals.sendToThread(process.scheduler.current(), info);
        return done > 0 ? done : brokenPipe.errno.result();
      }
    }
    return done;
  }

  /** Continues a call once its file is ready. If interrupted, it returns any partial count. */
  private long await(
      Description description, String what, BooleanSupplier ready, int done, LongSupplier rest) {
    if (!description.blocks()) {
      return done > 0 ? done : Errno.EAGAIN.result();
    }
    long ifInterrupted = done > 0 ? done : Errno.ERESTARTSYS.result();
    return process.scheduler.block(
        new Wait(
            () -> what,
            ProcessClock.NEVER,
            ready,
            ending -> ending == Wait.Ending.READY ? rest.getAsLong() : ifInterrupted));
  }
}
