package dev.stowaway.abi.frame;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.Tools;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import org.junit.jupiter.api.Test;

class SignalTrampolineTest {
  private static final Asm CODE = new Asm(0x1000).u32(0xd2801168).u32(0xd4000001).u32(0);

  @Test
  void findsRegistersWhereTheSystemHeadersPutThem() {
    ElfImage image =
        ElfImage.read(Tools.build("signal_frame.cpp", Tools.gnu(Isa.ARM64, "g++ -shared")));
    MemoryReader memory = image.memory();
    long pairs = new MappedElf(image, 0).symbol("places").orElseThrow().address();

    FrameDescription frame = SignalTrampoline.describe(Isa.ARM64, CODE, 0x1000).orElseThrow();
    assertThat(frame.signalFrame()).isTrue();
    assertThat(frame.row().returnAddressColumn()).isEqualTo(32);
    assertThat(frame.row().rules()).hasSize(31 + 2 + 8);
    CfaRule.RegisterOffset cfa = (CfaRule.RegisterOffset) frame.row().cfa();
    assertThat(cfa.register()).isEqualTo(31);
    for (long pair = pairs; pair < pairs + 6 * 16; pair += 16) {
      assertThat(frame.row().rule((int) memory.read(pair, 8)))
          .isEqualTo(new RegisterRule.Offset(memory.read(pair + 8, 8) - cfa.offset()));
    }
  }

  @Test
  void knowsNoOtherCode() {
    assertThat(SignalTrampoline.describe(Isa.ARM64, CODE, 0x1004)).isEmpty();
    assertThat(SignalTrampoline.describe(Isa.ARM64, CODE, 0x2000)).isEmpty();
    assertThat(SignalTrampoline.describe(Isa.X86_64, CODE, 0x1000)).isEmpty();
  }
}
