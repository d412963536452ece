package dev.stowaway.emulator.linux.file;

import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.vfs.Node;
import java.util.Arrays;
import java.util.regex.Pattern;

/** A thread's {@code comm} file (proc(5)), through which glibc names any thread but the caller. */
final class ThreadName implements OpenFile {
  static final Pattern PATH = Pattern.compile("/proc/self/task/([1-9]\\d{0,8})/comm");

  private final LinuxThread thread;
  private int position;

  ThreadName(LinuxThread thread) {
    this.thread = thread;
  }

  @Override
  public FileStatus status() {
    return new FileStatus(Node.S_IFREG, 0, 0);
  }

  @Override
  public byte[] read(int most) {
    byte[] line = Arrays.copyOf(thread.name, thread.name.length + 1);
    line[thread.name.length] = '\n';
    int start = Math.min(position, line.length);
    position = Math.min(start + most, line.length);
    return Arrays.copyOfRange(line, start, position);
  }

  @Override
  public int write(byte[] bytes, int offset) {
    thread.setName(Arrays.copyOfRange(bytes, offset, bytes.length));
    return bytes.length - offset;
  }
}
