package dev.stowaway.emulator.unicorn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import unicorn.X86Const;

/** A build of Unicorn that differs from the known ones is slower or refused, never corrupted. */
class InternalsTest {
  private static final int WESTMERE = 16;

  /** The hidden flags of a new 64-bit core, and their offset in QEMU's CPUX86State. */
  private static final int NEW_FLAGS = 0x40c0b0;

  private static final int FLAGS = 176;
  private static final int R15 = 120;

  private static final int FETCH = 2;
  private static final int CTL_READ_PAGE_SIZE = 1 | 1 << 26 | 2 << 30;

  @TempDir Path folder;

  private static ByteBuffer context(int header, int flagsOffset, int flags) {
    return ByteBuffer.allocate(512)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(header + R15, HiddenFlags.MARKER)
        .putInt(header + flagsOffset, flags);
  }

  /** A context's header has 16 bytes in Unicorn 2.0 and 40 in 2.1. */
  @ParameterizedTest
  @ValueSource(ints = {16, 40, 256})
  void onlyTheHiddenFlagsChangeWhateverTheHeader(int header) {
    int lookAlike = header + FLAGS - 16;
    ByteBuffer context = context(header, FLAGS, NEW_FLAGS).putInt(lookAlike, NEW_FLAGS);
    HiddenFlags.patch(context);
    assertThat(context).isEqualTo(context(header, FLAGS, 0x40c0a3).putInt(lookAlike, NEW_FLAGS));
  }

  @Test
  void aContextWithAnotherLayoutIsRefusedAndLeftAlone() {
    List<Supplier<ByteBuffer>> layouts =
        List.of(
            () -> context(16, FLAGS + 8, NEW_FLAGS),
            () -> context(16, FLAGS, -1),
            () -> context(16, FLAGS, NEW_FLAGS).putLong(16 + R15, 0),
            () -> context(16, FLAGS, NEW_FLAGS).limit(16 + FLAGS + 2));
    for (Supplier<ByteBuffer> layout : layouts) {
      ByteBuffer context = layout.get();
      assertRefused(() -> HiddenFlags.patch(context), "install Unicorn 2.0 or 2.1");
      assertThat(context.array()).isEqualTo(layout.get().array());
    }
  }

  @Test
  void aCoreOnWhichTheHiddenFlagsHadNoEffectIsRefused() {
    try (SystemEngine unchanged = new SystemEngine(WESTMERE);
        SystemEngine changed = SystemEngine.openInUserMode(WESTMERE)) {
      assertRefused(() -> HiddenFlags.verify(unchanged), "not supported");
      assertThat(changed.read(X86Const.UC_X86_REG_R15)).isZero();
      HiddenFlags.verify(changed);
    }
  }

  @Test
  void anotherBuildOfTheBindingIsRefused() throws Exception {
    byte[] bytes = Files.readAllBytes(BindingLibrary.load().getFile().toPath());
    bytes[bytes.length / 2] ^= 1;
    Path other = Files.write(folder.resolve("libunicorn.so"), bytes);
    assertRefused(() -> BindingLibrary.load(other), other + " is not the library of");
  }

  @Test
  void theTlbIsWrappedOnlyInAKnownBuild() throws Exception {
    NativeLibrary library = fakeUnicorn();
    assertThat(wrap(library, 0x020001ff, "x86_64", 0).isWrapped()).isTrue();
    assertThat(wrap(library, 0x020104ff, "x86_64", 1).isWrapped()).isTrue();
    assertThat(wrap(library, 0x020105ff, "x86_64", 1).isWrapped()).as("later release").isFalse();
    assertThat(wrap(library, 0x00000200, "x86_64", 0).isWrapped()).as("other format").isFalse();
    assertThat(wrap(library, 0x020001ff, "hidden", 0).isWrapped()).as("no exports").isFalse();
    assertThat(wrap(library, 0x020001ff, "x86_64", 1).isWrapped()).as("other fill").isFalse();
    assertThat(wrap(library, 0x020001ff, "x86_64", -1).isWrapped()).as("no CPU").isFalse();

    Tlb tlb = wrap(library, 0x020001ff, "x86_64", 0);
    tlb.addData(0x1000, 0x1000);
    tlb.addData(0x5000, 0x2000);
    tlb.addData(0x9000, 0x1000);
    tlb.regionChanges(0x1000);
    Function miss = library.getFunction("miss");
    assertThat(LongStream.of(0x1000, 0x4fff, 0x5000, 0x6fff, 0x7000, 0x9000))
        .map(address -> miss.invokeInt(new Object[] {address, 1, 1}))
        .as("pages whose check is removed")
        .containsExactly(0, 0, 1, 1, 0, 1);
    Pointer flushes = library.getGlobalVariableAddress("flushes");
    assertThat(miss.invokeInt(new Object[] {0x5000L, FETCH, 5000})).isEqualTo(5000);
    assertThat(flushes.getInt(0)).isZero();
    assertThat(miss.invokeInt(new Object[] {0x5000L, 0, 5000})).isEqualTo(5000);
    assertThat(flushes.getInt(0)).as("after 512, 1,536 and 3,584 misses").isEqualTo(3);
  }

  @Test
  void theKnownBuildsHaveWrappedTlbsAndLargePages() {
    List<Supplier<Engine>> cores =
        List.of(
            BindingEngine::arm64,
            ArmEngine::cortexA,
            CortexMEngine::new,
            () -> SystemEngine.openInUserMode(WESTMERE));
    for (Supplier<Engine> core : cores) {
      try (Engine engine = core.get()) {
        int[] pageSize = new int[1];
        Engine.require(engine.call("uc_ctl", engine.uc, CTL_READ_PAGE_SIZE, pageSize));
        assertThat(pageSize).containsExactly(Engine.PAGE_SIZE);
        assertThat(engine.tlb.isWrapped()).isTrue();
      }
    }
  }

  @Test
  void theBytesOfHostCodeAreThoseOfItsText() throws Exception {
    for (HostCode code :
        List.of(
            Tlb.FILL,
            Traps.ON_INTERRUPT,
            Traps.ON_SYSCALL,
            CodeCounter.ADD,
            InstructionHook.COUNT_AND_CHOOSE)) {
      assertAssembles("x86_64-linux-gnu-", code.x64());
      assertAssembles("aarch64-linux-gnu-", code.arm64());
    }
  }

  private void assertAssembles(String tools, String listing) throws Exception {
    Files.writeString(folder.resolve("code.s"), listing.replaceAll("(?m)^\\S+", "") + "end:\n");
    runTool(tools + "as", "code.s", "-o", "code.o");
    runTool(tools + "objcopy", "-O", "binary", "-j", ".text", "code.o", "code.bin");
    assertThat(folder.resolve("code.bin")).hasBinaryContent(HostCode.bytesOf(listing));
  }

  private NativeLibrary fakeUnicorn() throws Exception {
    String source = Path.of("src/test/resources/programs/unicorn.c").toAbsolutePath().toString();
    runTool("gcc", "-shared", "-fPIC", source, "-o", "build.so");
    return NativeLibraries.open(folder.resolve("build.so").toString());
  }

  private static Tlb wrap(NativeLibrary library, int version, String arch, int fill) {
    library.getFunction("pretend").invokeVoid(new Object[] {version, fill});
    Tlb tlb = new Tlb();
    tlb.wrapFill(library, arch, 0);
    return tlb;
  }

  private void runTool(String... command) throws Exception {
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).inheritIO().start().waitFor())
        .isZero();
  }

  private static void assertRefused(Runnable action, String message) {
    assertThatThrownBy(action::run)
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }
}
