package dev.stowaway.abi.cfi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.Instruction.AdvanceLocation;
import dev.stowaway.abi.cfi.Instruction.SetRule;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.isa.Isa;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InstructionReaderTest {
  private static final DwarfExpression ONE =
      new DwarfExpression(Isa.ARM64, List.of(new ExpressionOperation.Constant(1)));

  /** Code offsets are factored by 4 and data offsets by -8. */
  static Stream<Arguments> instructions() {
    return Stream.of(
        arguments("nop", "00", new Instruction.Nop()),
        arguments("set_loc", "01 3412000000000000", new Instruction.SetLocation(0x1234)),
        arguments("advance_loc", "43", new AdvanceLocation(12)),
        arguments("advance_loc1", "02 80", new AdvanceLocation(0x200)),
        arguments("advance_loc2", "03 0080", new AdvanceLocation(0x20000)),
        arguments("advance_loc4", "04 00000080", new AdvanceLocation(0x200000000L)),
        arguments("offset", "93 02", new SetRule(19, new RegisterRule.Offset(-16))),
        arguments("offset_extended", "05 48 7f", new SetRule(72, new RegisterRule.Offset(-1016))),
        arguments("offset_extended_sf", "11 48 7f", new SetRule(72, new RegisterRule.Offset(8))),
        arguments("negative_offset", "2f 48 02", new SetRule(72, new RegisterRule.Offset(16))),
        arguments("val_offset", "14 01 7f", new SetRule(1, new RegisterRule.ValOffset(-1016))),
        arguments("val_offset_sf", "15 01 7f", new SetRule(1, new RegisterRule.ValOffset(8))),
        arguments("undefined", "07 1e", new SetRule(30, new RegisterRule.Undefined())),
        arguments("same_value", "08 1e", new SetRule(30, new RegisterRule.SameValue())),
        arguments("register", "09 1e 0f", new SetRule(30, new RegisterRule.Register(15))),
        arguments("expression", "10 02 01 31", new SetRule(2, new RegisterRule.Expression(ONE))),
        arguments("val_expr", "16 02 01 31", new SetRule(2, new RegisterRule.ValExpression(ONE))),
        arguments("restore", "de", new Instruction.Restore(30)),
        arguments("restore_extended", "06 48", new Instruction.Restore(72)),
        arguments("remember_state", "0a", new Instruction.RememberState()),
        arguments("restore_state", "0b", new Instruction.RestoreState()),
        arguments("def_cfa", "0c 1f 7f", new Instruction.DefCfa(31, 127)),
        arguments("def_cfa_sf", "12 1f 7e", new Instruction.DefCfa(31, 16)),
        arguments("def_cfa_register", "0d 1d", new Instruction.DefCfaRegister(29)),
        arguments("def_cfa_offset", "0e 8001", new Instruction.DefCfaOffset(128)),
        arguments("def_cfa_offset_sf", "13 7e", new Instruction.DefCfaOffset(16)),
        arguments("def_cfa_expression", "0f 01 31", new Instruction.DefCfaExpression(ONE)),
        arguments("args_size", "2e 10", new Instruction.ArgsSize(16)),
        arguments("negate_ra_state_with_pc", "2c", new Instruction.NegateRaState()),
        arguments("negate_ra_state", "2d", new Instruction.NegateRaState()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("instructions")
  void decodes(String name, String bytes, Instruction expected) {
    Cie cie = Cie.read(new Asm().u8(1).string("").uleb(4).sleb(-8).u8(30).cursor());
    Fde fde = Fde.read(cie, new Asm().u64(0x1000).u64(0x1000).cursor());
    Cursor in = new Asm().hex(bytes).u8(0xaa).cursor();
    assertThat(new InstructionReader(Isa.ARM64, fde, 0).read(in)).isEqualTo(expected);
    assertThat(in.remaining()).isEqualTo(1);
  }
}
