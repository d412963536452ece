package dev.stowaway.emulator.linux.abi;

/** Linux's error numbers, which all our ISAs take from {@code asm-generic/errno.h}. */
public enum Errno {
  EPERM(1),
  ENOENT(2),
  ESRCH(3),
  EINTR(4),
  ENXIO(6),
  EBADF(9),
  EAGAIN(11),
  ENOMEM(12),
  EACCES(13),
  EFAULT(14),
  EBUSY(16),
  EEXIST(17),
  EXDEV(18),
  ENODEV(19),
  ENOTDIR(20),
  EISDIR(21),
  EINVAL(22),
  EMFILE(24),
  ENOTTY(25),
  EFBIG(27),
  ESPIPE(29),
  EROFS(30),
  EPIPE(32),
  ERANGE(34),
  ENAMETOOLONG(36),
  ENOSYS(38),
  ENOTEMPTY(39),
  ELOOP(40),
  EOVERFLOW(75),
  EILSEQ(84),
  EOPNOTSUPP(95),
  ETIMEDOUT(110),
  /** The guest never sees this: the call restarts under SA_RESTART, or else gives EINTR. */
  ERESTARTSYS(512);

  private final int number;

  Errno(int number) {
    this.number = number;
  }

  /** What a system call returns for this error. */
  public long result() {
    return -number;
  }

  /** Fails the system call with this error if a condition holds. */
  public void when(boolean condition) {
    if (condition) {
      throw failure();
    }
  }

  public Failure failure() {
    return new Failure(this);
  }

  /** Ends a system call with an error. */
  public static final class Failure extends RuntimeException {
    public final Errno errno;

    private Failure(Errno errno) {
      super(errno.name(), null, false, false);
      this.errno = errno;
    }
  }
}
