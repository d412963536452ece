package dev.stowaway.emulator.linux.arch;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import java.util.List;

/** Linux on 32-bit ARM, with the EABI's system calls. */
public final class ArmLinux {
  /** The register that holds a system call's number. */
  static final int CALL_NUMBER = 7;

  /** HALF, THUMB, FAST_MULT, VFP, EDSP, NEON, VFPv3, TLS, VFPv4, IDIVA, IDIVT and VFPD32. */
  private static final long HWCAP = 0xf_b0d6;

  /** A Java runtime's memory goes at the addresses that a real kernel would occupy. */
  private static final AddressLayout LAYOUT =
      new AddressLayout(0x0040_0000L, 0xc000_0000L, 0xb700_0000L, 0xbf00_0000L);

  /**
   * From {@code asm/unistd-eabi.h}. A call that differs from a 64-bit ISA's only in the width of
   * its fields, such as stat64 or futex_time64, has the plain name.
   */
  private static final String SYSTEM_CALLS =
      """
      exit=1 read=3 write=4 open=5 close=6 getpid=20 pause=29 access=33 kill=37 dup=41 pipe=42
      times=43 brk=45 ioctl=54 fcntl=55 dup2=63 getppid=64 getpgrp=65 setrlimit=75 getrusage=77
      gettimeofday=78 readlink=85 munmap=91 setitimer=104 getitimer=105 sysinfo=116 fsync=118
      sigreturn=119 clone=120 uname=122 mprotect=125 getpgid=132 _llseek=140 msync=144 readv=145
      writev=146 getsid=147 fdatasync=148 mlock=150 munlock=151 sched_getparam=155
      sched_getscheduler=157 sched_yield=158 sched_get_priority_max=159 sched_get_priority_min=160
      nanosleep=162 mremap=163 poll=168 prctl=172 rt_sigreturn=173 rt_sigaction=174
      rt_sigprocmask=175 rt_sigpending=176 rt_sigtimedwait=177 rt_sigqueueinfo=178
      rt_sigsuspend=179 pread64_pair=180 getcwd=183 sigaltstack=186 getrlimit=191 mmap2=192
      stat=195 lstat=196 fstat=197 getuid=199 getgid=200 geteuid=201 getegid=202 madvise=220
      fcntl=221 gettid=224 tkill=238 futex=240 sched_setaffinity=241 sched_getaffinity=242
      exit_group=248 set_tid_address=256 clock_gettime=263 clock_getres=264 clock_nanosleep=265
      tgkill=268 openat=322 newfstatat=327 readlinkat=332 faccessat=334 pselect6=335 ppoll=336
      set_robust_list=338 getcpu=345 dup3=358 pipe2=359 rt_tgsigqueueinfo=363 prlimit64=369
      epoll_create=250 epoll_ctl=251 epoll_wait=252 epoll_pwait=346 timerfd_create=350 eventfd=351
      timerfd_settime=353 timerfd_gettime=354 eventfd2=356 epoll_create1=357 timerfd_gettime=410
      timerfd_settime=411 epoll_pwait2=441
      getpriority=96 setpriority=97 sched_setparam=154 sched_setscheduler=156 mlockall=152
      munlockall=153 mincore=219 mlock2=390 select=142 getgroups=205 getresuid=209 getresgid=211
      getrandom=384 membarrier=389 statx=397 rseq=398 clock_gettime=403 clock_getres=406
      clock_nanosleep=407 pselect6=413 ppoll=414 rt_sigtimedwait=421 futex=422 clone3=435
      unlink=10 chdir=12 rename=38 mkdir=39 rmdir=40 mkdirat=323 unlinkat=328 renameat=329
      fork=2 creat=8 link=9 execve=11 chmod=15 lseek=19 umask=60 symlink=83 truncate=92 ftruncate=93
      fchmod=94 fchdir=133 flock=143 pwrite64_pair=181 sendfile=187 vfork=190 truncate_pair=193
      ftruncate_pair=194 lchown=198 fchown=207 chown=212 getdents64=217 sendfile64=239 statfs=266
      fstatfs=267 arm_fadvise64_64=270 socket=281 socketpair=288 fchownat=325 linkat=330
      symlinkat=331 fchmodat=333 utimensat=348 fallocate_pair=352 preadv=361 pwritev=362
      renameat2=382 copy_file_range=391 utimensat_time64=412
      faccessat2=439 cacheflush=983042 set_tls=983045 get_tls=983046
      """;

  public static final LinuxAbi ABI =
      new LinuxAbi(
          "armv7l",
          "arm-linux-gnueabihf",
          "ld-linux-armhf.so.3",
          HWCAP,
          LAYOUT,
          new LinuxAbi.CallConvention(
              LinuxAbi.names(SYSTEM_CALLS),
              CALL_NUMBER,
              List.of(0, 1, 2, 3, 4, 5),
              /* cloneTls= */ 3,
              /* cloneChildTid= */ 4),
          new LinuxAbi.StatLayout(
              /* size= */ 104,
              /* inode= */ 96,
              /* mode= */ 16,
              /* links= */ 20,
              /* user= */ 24,
              56),
          new ArmSignalFrame(),
          ArmLinux::setUp);

  private ArmLinux() {}

  private static SystemCall.Group setUp(Cpu cpu, AddressSpace space) {
    ArmKuserHelpers.map(space);
    return name ->
        switch (name) {
          case "set_tls" ->
              a -> {
                cpu.setThreadPointer(a.get(0));
                return 0;
              };
          case "get_tls" -> a -> cpu.threadPointer();
          // The engine notices by itself when code is written.
          case "cacheflush" -> a -> a.flags(2, 0);
          default -> null;
        };
  }
}
