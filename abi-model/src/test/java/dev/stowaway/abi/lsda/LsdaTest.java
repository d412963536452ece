package dev.stowaway.abi.lsda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Asm;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Isa;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LsdaTest {
  private static final long TABLE = 0x8000;

  /** The function is at 0x1000. */
  private static Lsda read(Asm memory) {
    AddressRange code = new AddressRange(0x1000, 0x1100);
    UnwindRow row =
        new UnwindRow(code, new CfaRule.RegisterOffset(7, 8), Map.of(), 16, SigningKey.NONE, 0);
    Optional<EncodedPointer> lsda = Optional.of(new EncodedPointer(TABLE, false));
    return Lsda.read(
        memory, Isa.X86_64, new FrameDescription(code, row, false, Optional.empty(), lsda));
  }

  /** One call site at 0x1000 with the first action. Types 1 to 3 are 0xa0, 0xb0 and any. */
  private static Lsda withActions(String actions, String specifications) {
    Asm body = new Asm().hex("01 04 00 08 40 01").hex(actions).u32(0).u32(0xb0).u32(0xa0);
    Asm table = new Asm(TABLE).hex("ff 03").uleb(body.here()).append(body.bytes());
    return read(table.hex(specifications));
  }

  private static List<Action> actions(String actions, String specifications) {
    return withActions(actions, specifications).callSite(0x1000).orElseThrow().actions();
  }

  @Test
  void findsCallSitesAndTheGapsBetweenThem() {
    Lsda lsda = read(new Asm(TABLE).hex("ff ff 01 08  04 04 00 00  10 08 40 00"));
    CallSite passes = new CallSite(new AddressRange(0x1004, 0x1008), 0, List.of());
    CallSite cleans = new CallSite(new AddressRange(0x1010, 0x1018), 0x1040, List.of());
    assertThat(lsda.callSites()).containsExactly(passes, cleans);
    assertThat(lsda.callSite(0x1004)).contains(passes);
    assertThat(lsda.callSite(0x1017)).contains(cleans);
    assertThat(lsda.callSite(0x1008)).isEmpty();
    assertThat(lsda.callSite(0x1018)).isEmpty();
  }

  @Test
  void countsLandingPadsFromTheirOwnBase() {
    Asm site = new Asm().u32(0).u32(8).u32(0x40).uleb(0);
    Lsda lsda = read(new Asm(TABLE).u8(0x03).u32(0x5000).hex("ff 03").sized(1, site));
    assertThat(lsda.callSite(0x1000).orElseThrow().landingPad()).isEqualTo(0x5040);
  }

  @Test
  void followsAChainForwardsAndBackwards() {
    assertThat(actions("02 05  00 00  03 7d  01 7d", ""))
        .containsExactly(
            new Action.Catch(2, 0xb0),
            new Action.Catch(1, 0xa0),
            new Action.Catch(3, 0),
            new Action.Cleanup());
  }

  @Test
  void readsSpecifications() {
    assertThat(actions("7f 01  7c 00", "02 01 00  00"))
        .containsExactly(
            new Action.Specification(-1, List.of(0xb0L, 0xa0L)),
            new Action.Specification(-4, List.of()));
  }

  @Test
  void followsAnIndirectTypeEntry() {
    Asm memory = new Asm(TABLE).hex("ff 9b 0c  01 04 00 08 40 01  01 00").u32(4).u64(0xcafe);
    assertThat(read(memory).callSite(0x1000).orElseThrow().actions())
        .containsExactly(new Action.Catch(1, 0xcafe));
  }

  @Test
  void namesACycle() {
    assertThatThrownBy(() -> actions("01 01  02 7d", "")).hasMessageContaining("cyclic");
  }

  @Test
  void limitsChainsAndSpecifications() {
    assertThatThrownBy(() -> actions("00 01".repeat(100_001), ""))
        .hasMessageContaining("more than 100000 actions");
    assertThatThrownBy(() -> actions("7f 00", "01".repeat(100_001)))
        .hasMessageContaining("more than 100000 actions");
  }

  @Test
  void limitsTheListingOfSitesThatShareALongChain() {
    Asm table = new Asm(TABLE).hex("ff ff 01").uleb(4 * 1001).hex("00 04 40 01".repeat(1001));
    Lsda lsda = read(table.hex("00 01".repeat(999) + "00 00"));
    assertThat(lsda.callSite(0x1000).orElseThrow().actions()).hasSize(1000);
    assertThatThrownBy(lsda::callSites).hasMessageContaining("more than 1000000 actions in all");
  }

  @Test
  void decodesOnlyTheActionsOfTheSiteThatIsAskedFor() {
    Lsda lsda = read(new Asm(TABLE).hex("ff ff 01 08  00 04 40 01  04 04 40 00  01 00"));
    assertThat(lsda.callSite(0x1004)).isPresent();
    assertThatThrownBy(() -> lsda.callSite(0x1000)).hasMessageContaining("needs the type table");
  }
}
