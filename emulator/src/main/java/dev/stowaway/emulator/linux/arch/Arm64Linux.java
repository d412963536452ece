package dev.stowaway.emulator.linux.arch;

import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.memory.AddressLayout;
import java.util.List;

/** Linux on ARM64. */
public final class Arm64Linux {
  /** FP, ASIMD, AES, PMULL, SHA1, SHA2, CRC32, ATOMICS, and PACA for pointer authentication. */
  private static final long HWCAP = 0x1fb | 1L << 30;

  /** From {@code asm-generic/unistd.h}. */
  private static final String SYSTEM_CALLS =
      """
      getcwd=17 dup=23 dup3=24 fcntl=25 ioctl=29 faccessat=48 openat=56 close=57 pipe2=59 lseek=62
      read=63 write=64 readv=65 writev=66 pread64=67 pselect6=72 ppoll=73 readlinkat=78
      newfstatat=79 fstat=80 fsync=82 fdatasync=83 exit=93 exit_group=94 set_tid_address=96
      futex=98 set_robust_list=99 nanosleep=101 getitimer=102 setitimer=103 clock_gettime=113
      clock_getres=114 clock_nanosleep=115 sched_getscheduler=120 sched_getparam=121
      sched_setaffinity=122 sched_getaffinity=123 sched_yield=124 sched_get_priority_max=125
      sched_get_priority_min=126 kill=129 tkill=130 tgkill=131 sigaltstack=132 rt_sigsuspend=133
      rt_sigaction=134 rt_sigprocmask=135 rt_sigpending=136 rt_sigtimedwait=137
      rt_sigqueueinfo=138 rt_sigreturn=139 times=153 getpgid=155 getsid=156 uname=160
      getrlimit=163 setrlimit=164 getrusage=165 prctl=167 getcpu=168 gettimeofday=169 getpid=172
      getppid=173 getuid=174 geteuid=175 getgid=176 getegid=177 gettid=178 sysinfo=179 brk=214
      munmap=215 mremap=216 clone=220 mmap=222 mprotect=226 msync=227 mlock=228 munlock=229
      madvise=233 rt_tgsigqueueinfo=240 prlimit64=261 getrandom=278 membarrier=283 rseq=293
      clone3=435 faccessat2=439
      eventfd2=19 epoll_create1=20 epoll_ctl=21 epoll_pwait=22 timerfd_create=85 timerfd_settime=86
      timerfd_gettime=87 epoll_pwait2=441
      sched_setparam=118 sched_setscheduler=119 setpriority=140 getpriority=141 mlockall=230
      munlockall=231 mincore=232 mlock2=284 getresuid=148 getresgid=150 getgroups=158
      flock=32 mkdirat=34 unlinkat=35 symlinkat=36 linkat=37 renameat=38 statfs=43 fstatfs=44
      truncate=45 ftruncate=46 fallocate=47 chdir=49 fchdir=50 fchmod=52 fchmodat=53 fchownat=54
      fchown=55 getdents64=61 pwrite64=68 preadv=69 pwritev=70 sendfile=71 utimensat=88 umask=166
      socket=198 socketpair=199 execve=221 fadvise64=223 renameat2=276 copy_file_range=285 statx=291
      """;

  public static final LinuxAbi ABI =
      new LinuxAbi(
          "aarch64",
          "aarch64-linux-gnu",
          "ld-linux-aarch64.so.1",
          HWCAP,
          AddressLayout.WIDE,
          new LinuxAbi.CallConvention(
              LinuxAbi.names(SYSTEM_CALLS),
              /* numberRegister= */ 8,
              List.of(0, 1, 2, 3, 4, 5),
              /* cloneTls= */ 3,
              /* cloneChildTid= */ 4),
          new LinuxAbi.StatLayout(
              /* size= */ 128, /* inode= */ 8, /* mode= */ 16, /* links= */ 20, /* user= */ 24, 56),
          new Arm64SignalFrame(),
          (cpu, space) -> name -> null);

  private Arm64Linux() {}
}
