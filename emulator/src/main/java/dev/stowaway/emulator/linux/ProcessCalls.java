package dev.stowaway.emulator.linux;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.Descriptors;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls that describe the process and its machine. No answer comes from the host. */
final class ProcessCalls implements SystemCall.Group {
  private static final int PROCESSORS = 4;
  private static final int UTSNAME_FIELD = 65;
  private static final int MAX_RANDOM_BYTES = (32 << 20) - 1;

  private static final int RLIMIT_STACK = 3;
  private static final int RLIMIT_NOFILE = 7;
  private static final int RLIMIT_AS = 9;
  private static final int RLIMIT_COUNT = 16;
  private static final long RLIM_INFINITY = -1;

  // Words of struct sysinfo.
  private static final int SYSINFO_WORDS = 14;
  private static final int TOTAL_RAM = 4;
  private static final int FREE_RAM = 5;
  private static final int MEMORY_UNIT = 13;

  private record ResourceLimit(long soft, long hard) {}

  private final GuestProcess process;

  private final Map<Integer, ResourceLimit> limits = new HashMap<>();

  ProcessCalls(GuestProcess process) {
    this.process = process;
    limits.put(RLIMIT_STACK, new ResourceLimit(AddressLayout.STACK_SIZE, RLIM_INFINITY));
    limits.put(RLIMIT_NOFILE, new ResourceLimit(Descriptors.LIMIT, Descriptors.LIMIT));
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "getpid", "getpgid", "getpgrp", "getsid" -> a -> GuestProcess.PID;
      case "getppid" -> a -> 1;
      case "getuid", "geteuid", "getgid", "getegid" -> a -> GuestProcess.USER;
      case "uname" -> this::uname;
      case "sysinfo" -> this::systemInfo;
      case "getrandom" -> this::random;
      case "getrlimit" -> a -> resourceLimit(a.getInt(0), 0, a.get(1), process.wordSize);
      case "setrlimit" -> a -> resourceLimit(a.getInt(0), a.get(1), 0, process.wordSize);
      case "prlimit64" -> a -> resourceLimit(a.getInt(1), a.get(2), a.get(3), Long.BYTES);
      case "sched_getaffinity" -> this::affinity;
      case "getcpu" -> a -> zeroInt(a.get(0)) + zeroInt(a.get(1));
      case "sched_getparam" -> a -> zeroInt(a.get(1));
      // There is one policy with one priority, and one thread runs at a time.
      case "sched_setaffinity",
          "sched_getscheduler",
          "sched_get_priority_min",
          "sched_get_priority_max",
          "membarrier" ->
          a -> 0;
      default -> null;
    };
  }

  private long uname(Arguments a) {
    List<String> fields = List.of("Linux", "stowaway", "6.1.0", "#1", process.abi.machine(), "");
    ByteBuffer name = GuestMemory.structure(fields.size() * UTSNAME_FIELD);
    for (int i = 0; i < fields.size(); i++) {
      name.put(i * UTSNAME_FIELD, fields.get(i).getBytes(StandardCharsets.US_ASCII));
    }
    process.memory.writeBytes(a.get(0), GuestMemory.bytesOf(name));
    return 0;
  }

  private long systemInfo(Arguments a) {
    long total = process.config.limits().get(Limit.MEMORY);
    process.memory.writeBytes(a.get(0), new byte[SYSINFO_WORDS * process.wordSize]);
    process.setWord(a.get(0), 0, process.clock.now() / ProcessClock.SECOND);
    process.setWord(a.get(0), TOTAL_RAM, total / Pages.SIZE);
    process.setWord(a.get(0), FREE_RAM, (total - process.space.chargedBytes()) / Pages.SIZE);
    process.setWord(a.get(0), MEMORY_UNIT, Pages.SIZE);
    return 0;
  }

  private long random(Arguments a) {
    Errno.EINVAL.when(a.get(1) < 0);
    int count = (int) Math.min(a.get(1), MAX_RANDOM_BYTES);
    process.memory.writeBytes(a.get(0), process.randomBytes(count));
    return count;
  }

  private long resourceLimit(int resource, long from, long to, int size) {
    Errno.EINVAL.when(resource < 0 || resource >= RLIMIT_COUNT);
    var old = limits.getOrDefault(resource, new ResourceLimit(RLIM_INFINITY, RLIM_INFINITY));
    if (from != 0) {
      var limit = new ResourceLimit(readLimit(from, size), readLimit(from + size, size));
      Errno.EINVAL.when(Long.compareUnsigned(limit.soft, limit.hard) > 0);
      Errno.EPERM.when(Long.compareUnsigned(limit.hard, old.hard) > 0);
      limits.put(resource, limit);
      if (resource == RLIMIT_AS) {
        process.space.setGuestLimit(limit.soft < 0 ? Long.MAX_VALUE : limit.soft);
      }
    }
    if (to != 0) {
      process.memory.write(to, size, old.soft);
      process.memory.write(to + size, size, old.hard);
    }
    return 0;
  }

  private long readLimit(long address, int size) {
    long limit = process.memory.read(address, size);
    return Cursor.signExtend(limit, size * Byte.SIZE) == RLIM_INFINITY ? RLIM_INFINITY : limit;
  }

  private long affinity(Arguments a) {
    Errno.EINVAL.when(a.getInt(1) < process.wordSize);
    process.setWord(a.get(2), 0, (1L << PROCESSORS) - 1);
    return process.wordSize;
  }

  private long zeroInt(long address) {
    if (address != 0) {
      process.memory.write(address, Integer.BYTES, 0);
    }
    return 0;
  }
}
