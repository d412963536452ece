// Starts a C++ program on a Cortex-M4, and gives newlib a console and an exit by semihosting.
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
extern char __data_image[], __data_start[], __data_end[], __bss_start[], __bss_end[];
extern char __heap_end[], __stack_top[];
void __libc_init_array(void);
void __libc_fini_array(void);
int program_main(int, char**) __asm__("main");

// "Semihosting for AArch32 and AArch64": the operation goes in r0, and its block of words in r1.
enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06 };
enum { SYS_GET_CMDLINE = 0x15, SYS_EXIT_EXTENDED = 0x20 };
enum { ADP_STOPPED_APPLICATION_EXIT = 0x20026 };

static int semihost(int operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  uintptr_t block[] = {first, second, third};
  register int r0 __asm__("r0") = operation;
  register uintptr_t* r1 __asm__("r1") = block;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

// The host's handles for standard input, output and error.
static int console[3];

static int transfer(int operation, int file, const void* bytes, size_t count) {
  if (file < 0 || file > 2) {
    errno = EBADF;
    return -1;
  }
  return count - semihost(operation, console[file], (uintptr_t)bytes, count);
}

// All are weak, so that a program can bring its own.
#define SYSTEM_CALL __attribute__((weak, used))

SYSTEM_CALL int _write(int file, const void* bytes, size_t count) {
  return transfer(SYS_WRITE, file, bytes, count);
}

SYSTEM_CALL int _read(int file, void* bytes, size_t count) {
  return transfer(SYS_READ, file, bytes, count);
}

SYSTEM_CALL void _exit(int status) {
  for (;;) semihost(SYS_EXIT_EXTENDED, ADP_STOPPED_APPLICATION_EXIT, status, 0);
}

// A signal, as from abort(), ends the program with the status that a shell would report.
SYSTEM_CALL int _kill(int process, int number) { _exit(128 + number); }
SYSTEM_CALL int _getpid(void) { return 1; }

SYSTEM_CALL void* _sbrk(ptrdiff_t increment) {
  static char* top = __bss_end;
  if (increment > __heap_end - top) {
    errno = ENOMEM;
    return (void*)-1;
  }
  top += increment;
  return top - increment;
}

static int unsupported(void) {
  errno = ENOSYS;
  return -1;
}

SYSTEM_CALL int _open(const char* path, int flags, int mode) { return unsupported(); }
SYSTEM_CALL int _close(int file) { return unsupported(); }
SYSTEM_CALL int _fstat(int file, struct stat* status) { return unsupported(); }
SYSTEM_CALL int _lseek(int file, int offset, int whence) { return unsupported(); }
SYSTEM_CALL int _gettimeofday(void* time, void* zone) { return unsupported(); }
SYSTEM_CALL int _times(void* times) { return unsupported(); }
SYSTEM_CALL int getentropy(void* bytes, size_t count) { return unsupported(); }
SYSTEM_CALL int _isatty(int file) { return 0; }

// What the toolchain's own start files would supply.
void* __dso_handle;
void _init(void) {}
void _fini(void) {}

void Reset_Handler(void) {
  volatile uint32_t* cpacr = (volatile uint32_t*)0xe000ed88;
  *cpacr |= 0xf << 20;  // Full access to coprocessors 10 and 11, which are the FPU.
  __asm__ volatile("dsb; isb" ::: "memory");
  memcpy(__data_start, __data_image, __data_end - __data_start);
  memset(__bss_start, 0, __bss_end - __bss_start);
  for (int file = 0; file < 3; file++) {
    // ":tt" opened for reading, writing and appending is the three streams.
    console[file] = semihost(SYS_OPEN, (uintptr_t)":tt", 4 * file, strlen(":tt"));
  }
  atexit(__libc_fini_array);
  __libc_init_array();
  // Semihosting has one line for all arguments, so none can hold a space.
  static char line[4096];
  static char* arguments[sizeof line / 2 + 1];
  int count = 0;
  semihost(SYS_GET_CMDLINE, (uintptr_t)line, sizeof line, 0);
  for (char* word = strtok(line, " "); word != nullptr; word = strtok(nullptr, " ")) {
    arguments[count++] = word;
  }
  exit(program_main(count, arguments));
}

// Ends the program as the like fault would on Linux. CFSR says which it was, and is 0 after bkpt.
static void fault(void) {
  enum { UNDEFINSTR = 1 << 16, UNALIGNED = 1 << 24, LINUX_SIGBUS = 7 };
  uint32_t cfsr = *(volatile uint32_t*)0xe000ed28;
  if (cfsr == 0) _exit(128 + SIGTRAP);
  _exit(128 + (cfsr & UNDEFINSTR ? SIGILL : cfsr & UNALIGNED ? LINUX_SIGBUS : SIGSEGV));
}

// A program can define any of these, under the names that CMSIS gives them.
typedef void Handler(void);
__attribute__((weak, alias("fault"))) Handler HardFault_Handler, MemManage_Handler,
    BusFault_Handler, UsageFault_Handler;
__attribute__((weak)) Handler NMI_Handler, SVC_Handler, PendSV_Handler, SysTick_Handler,
    Interrupt0_Handler, Interrupt1_Handler, Interrupt2_Handler, Interrupt3_Handler,
    Interrupt4_Handler, Interrupt5_Handler, Interrupt6_Handler, Interrupt7_Handler,
    Interrupt8_Handler, Interrupt9_Handler;

// The Armv7-M Architecture Reference Manual, B1.5.2 and B1.5.3. The MPS2 has 32 interrupts.
__attribute__((section(".vectors"), used)) static const struct {
  char* stack;
  Handler* system[15];
  Handler* interrupts[32];
} vectors = {
    __stack_top,
    {Reset_Handler, NMI_Handler, HardFault_Handler, MemManage_Handler, BusFault_Handler,
     UsageFault_Handler, 0, 0, 0, 0, SVC_Handler, 0, 0, PendSV_Handler, SysTick_Handler},
    {Interrupt0_Handler, Interrupt1_Handler, Interrupt2_Handler, Interrupt3_Handler,
     Interrupt4_Handler, Interrupt5_Handler, Interrupt6_Handler, Interrupt7_Handler,
     Interrupt8_Handler, Interrupt9_Handler}};
}
