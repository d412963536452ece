// Echoes a line by polling and a line by interrupt, in capitals, and then sends by interrupt.
// isa: cortex-m
#include <cctype>

struct Uart { unsigned data, state, ctrl, interrupts, divider; };
volatile Uart& uart = *reinterpret_cast<Uart*>(0x40004000);
enum { TX = 1, RX = 2, TX_INTERRUPT = 4, RX_INTERRUPT = 8 };
volatile bool done;

bool echo() {
  int byte = uart.data;
  while (uart.state & TX) {}
  uart.data = std::toupper(byte);
  return byte == '\n';
}

void sleep_until_done() {
  asm volatile("cpsid i");
  while (!done) asm volatile("wfi; cpsie i; isb; cpsid i" ::: "memory");
  asm volatile("cpsie i");
  done = false;
}

extern "C" void Interrupt0_Handler() {
  uart.interrupts = RX;
  if (uart.state & RX) done = echo();
}

extern "C" void Interrupt1_Handler() {
  static const char* rest = "ent by interrupt";
  uart.interrupts = TX;
  if (*rest != 0) uart.data = *rest++; else done = true;
}

int main() {
  *reinterpret_cast<volatile unsigned*>(0xe000e100) = 0b11;
  uart.divider = 16;
  uart.ctrl = TX | RX;
  do {
    while (!(uart.state & RX)) {}
  } while (!echo());
  uart.ctrl = TX | RX | RX_INTERRUPT;
  *reinterpret_cast<volatile unsigned*>(0xe000e200) = 1;  // A byte may have come already.
  sleep_until_done();
  uart.ctrl = TX | TX_INTERRUPT;
  uart.data = 's';
  sleep_until_done();
}
