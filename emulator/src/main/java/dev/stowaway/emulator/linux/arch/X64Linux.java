package dev.stowaway.emulator.linux.arch;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.x64.X64Cpu;
import dev.stowaway.emulator.x64.X64Features;
import java.util.List;

/** Linux on x86-64. */
public final class X64Linux {
  private static final int ARCH_SET_FS = 0x1002;
  private static final int ARCH_GET_FS = 0x1003;

  /** From {@code asm/unistd_64.h}. */
  private static final String SYSTEM_CALLS =
      """
      read=0 write=1 open=2 close=3 stat=4 fstat=5 lstat=6 poll=7 lseek=8 mmap=9 mprotect=10
      munmap=11 brk=12 rt_sigaction=13 rt_sigprocmask=14 rt_sigreturn=15 ioctl=16 pread64=17
      readv=19 writev=20 access=21 pipe=22 sched_yield=24 mremap=25 msync=26 madvise=28 dup=32
      dup2=33 pause=34 nanosleep=35 getitimer=36 alarm=37 setitimer=38 getpid=39 clone=56 exit=60
      kill=62 uname=63 fcntl=72 fsync=74 fdatasync=75 getcwd=79 readlink=89 gettimeofday=96
      getrlimit=97 getrusage=98 sysinfo=99 times=100 getuid=102 getgid=104 geteuid=107 getegid=108
      getppid=110 getpgrp=111 getpgid=121 getsid=124 rt_sigpending=127 rt_sigtimedwait=128
      rt_sigqueueinfo=129 rt_sigsuspend=130 sigaltstack=131 sched_getparam=143
      sched_getscheduler=145 sched_get_priority_max=146 sched_get_priority_min=147 mlock=149
      munlock=150 prctl=157 arch_prctl=158 setrlimit=160 gettid=186 tkill=200 time=201 futex=202
      sched_setaffinity=203 sched_getaffinity=204 set_tid_address=218 clock_gettime=228
      clock_getres=229 clock_nanosleep=230 exit_group=231 tgkill=234 openat=257 newfstatat=262
      readlinkat=267 faccessat=269 pselect6=270 ppoll=271 set_robust_list=273 dup3=292 pipe2=293
      epoll_create=213 epoll_wait=232 epoll_ctl=233 epoll_pwait=281 timerfd_create=283 eventfd=284
      timerfd_settime=286 timerfd_gettime=287 eventfd2=290 epoll_create1=291 epoll_pwait2=441
      getpriority=140 setpriority=141 sched_setparam=142 sched_setscheduler=144 mincore=27
      mlockall=151 munlockall=152 mlock2=325 select=23 getgroups=115 getresuid=118 getresgid=120
      rt_tgsigqueueinfo=297 prlimit64=302 getcpu=309 getrandom=318 membarrier=324 rseq=334
      clone3=435 faccessat2=439
      chdir=80 rename=82 mkdir=83 rmdir=84 unlink=87 mkdirat=258 unlinkat=263 renameat=264
      pwrite64=18 sendfile=40 socket=41 socketpair=53 fork=57 vfork=58 execve=59 flock=73 truncate=76
      ftruncate=77 fchdir=81 creat=85 link=86 symlink=88 chmod=90 fchmod=91 chown=92 fchown=93
      lchown=94 umask=95 statfs=137 fstatfs=138 getdents64=217 fadvise64=221 fchownat=260 linkat=265
      symlinkat=266 fchmodat=268 utimensat=280 fallocate=285 preadv=295 pwritev=296 renameat2=316
      copy_file_range=326 statx=332
      """;

  public static final LinuxAbi ABI =
      new LinuxAbi(
          "x86_64",
          "x86_64-linux-gnu",
          "ld-linux-x86-64.so.2",
          X64Features.BASELINE,
          AddressLayout.WIDE,
          new LinuxAbi.CallConvention(
              LinuxAbi.names(SYSTEM_CALLS),
              X64Cpu.RAX,
              List.of(X64Cpu.RDI, X64Cpu.RSI, X64Cpu.RDX, 10, 8, 9),
              /* cloneTls= */ 4,
              /* cloneChildTid= */ 3),
          new LinuxAbi.StatLayout(
              /* size= */ 144, /* inode= */ 8, /* mode= */ 24, /* links= */ 16, /* user= */ 28, 56),
          new X64SignalFrame(),
          X64Linux::archCalls);

  private X64Linux() {}

  private static SystemCall.Group archCalls(Cpu cpu, AddressSpace space) {
    SystemCall threadPointer =
        a -> {
          switch (a.getInt(0)) {
            case ARCH_SET_FS -> cpu.setThreadPointer(a.get(1));
            case ARCH_GET_FS -> space.memory().write(a.get(1), Long.BYTES, cpu.threadPointer());
            default -> {
              return Errno.EINVAL.result();
            }
          }
          return 0;
        };
    return name -> name.equals("arch_prctl") ? threadPointer : null;
  }
}
