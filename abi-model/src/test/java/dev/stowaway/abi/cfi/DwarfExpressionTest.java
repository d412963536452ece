package dev.stowaway.abi.cfi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DwarfExpressionTest {
  private static final long BIAS = 0x10000;
  private static final Asm MEMORY = new Asm(600).u64(0x1122334455667788L);

  private static DwarfExpression expression(String bytes) {
    return new DwarfExpression(
        Isa.X86_64, OperationReader.readAll(new Asm().hex(bytes).cursor(), BIAS));
  }

  /** Register n holds 100 n. */
  private static long evaluate(String bytes) {
    return expression(bytes).evaluate(register -> 100L * register, MEMORY, OptionalLong.empty());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "lit0, 30, 0",
    "lit31, 4f, 31",
    "addr, 03 3412000000000000, 0x11234",
    "const1u, 08 ff, 255",
    "const1s, 09 ff, -1",
    "const2u, 0a ffff, 65535",
    "const2s, 0b ffff, -1",
    "const4u, 0c ffffffff, 0xffffffff",
    "const4s, 0d ffffffff, -1",
    "const8u, 0e 0100000001000000, 0x100000001",
    "const8s, 0f feffffffffffffff, -2",
    "constu, 10 7f, 127",
    "consts, 11 7f, -1",
    "reg6, 56, 600",
    "regx, 90 28, 4000",
    "breg31, 8f 78, 3092",
    "bregx, 92 28 01, 4001",
    "deref, 56 06, 0x1122334455667788",
    "deref_size, 56 94 01, 0x88",
    "dup, 33 12 1e, 9",
    "drop, 31 32 13, 1",
    "over, 31 32 14, 1",
    "pick, 31 32 33 15 02, 1",
    "swap, 35 32 16 1c, -3",
    "rot: top, 31 32 33 17, 2",
    "rot: second, 31 32 33 17 13, 1",
    "rot: third, 31 32 33 17 13 13, 3",
    "abs, 09 fb 19, 5",
    "neg, 35 1f, -5",
    "not, 35 20, -6",
    "and, 36 33 1a, 2",
    "or, 36 33 21, 7",
    "xor, 36 33 27, 5",
    "plus, 36 33 22, 9",
    "plus_uconst, 36 23 7f, 133",
    "minus, 36 32 1c, 4",
    "mul, 36 33 1e, 18",
    "div is signed, 09 f9 32 1b, -3",
    "mod is unsigned, 09 ff 3a 1d, 5",
    "shl, 33 32 24, 12",
    "shl by a word, 33 08 40 24, 0",
    "shr, 09 ff 08 3c 25, 15",
    "shra, 09 f0 32 26, -4",
    "eq, 31 31 29, 1",
    "ne, 31 31 2e, 0",
    "ge, 31 31 2a, 1",
    "gt, 31 09 ff 2b, 1",
    "le, 31 09 ff 2c, 0",
    "lt, 09 ff 31 2d, 1",
    "skip, 31 2f 0100 32, 1",
    "bra taken, 35 31 28 0100 32, 5",
    "bra not taken, 35 30 28 0100 32, 2",
    "a loop that doubles three times, 31 33 16 32 1e 16 31 1c 12 28 f6ff 13, 8",
    "nop, 31 96, 1"
  })
  void evaluates(String name, String bytes, long expected) {
    assertThat(evaluate(bytes)).isEqualTo(expected);
  }

  @Test
  void startsFromTheCfa() {
    assertThat(expression("23 08").evaluate(register -> 0, MEMORY, OptionalLong.of(40)))
        .isEqualTo(48);
  }

  @Test
  void computesInWordsOfTheGuest() {
    StackMachine machine = new StackMachine(4, register -> 0, MEMORY);
    Asm minusSixteenOverTwo = new Asm().hex("0c f0ffffff 32 1b");
    assertThat(
            machine.run(
                OperationReader.readAll(minusSixteenOverTwo.cursor(4), 0), OptionalLong.empty()))
        .isEqualTo(0xfffffff8L);
  }

  @ParameterizedTest
  @CsvSource({
    "2f fdff, more than 10000 steps",
    "30 2f fcff, more than 64 entries",
    "31 22, below the bottom",
    "'', below the bottom",
    "31 30 1b, divides by zero",
    "31 30 1d, divides by zero",
    "2f 0100 08 01, does not reach an operation",
    "56 94 03, loads 3 bytes",
    "9c, unknown DWARF operation 0x9c",
    "0a 01, cut short",
    "30 06, no guest memory at 0x0"
  })
  void names(String bytes, String failure) {
    assertThatThrownBy(() -> evaluate(bytes))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(failure);
  }

  @ParameterizedTest
  @CsvSource({
    "76 78 06, [rbp-8]",
    "23 10, CFA+16",
    "77 08 80 00 3f 1a 3b 2a 33 24 22, (rsp+8)+(((rip&15)>=11)<<3)",
    "56 12 28 0100 1f, {rbp; pick 0; bra to #4; neg}"
  })
  void prints(String bytes, String text) {
    assertThat(expression(bytes)).hasToString(text);
  }
}
