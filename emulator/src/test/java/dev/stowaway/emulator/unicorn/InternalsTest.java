package dev.stowaway.emulator.unicorn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import unicorn.X86Const;

/** A build of Unicorn that differs from the known ones is slower or refused, never corrupted. */
class InternalsTest {
  private static final int WESTMERE = 16;

  /** The hidden flags of a new 64-bit core, and their offset in QEMU's CPUX86State. */
  private static final int NEW_FLAGS = 0x40c0b0;

  private static final int FLAGS = 176;
  private static final int R15 = 120;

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

  @ParameterizedTest
  @CsvSource({
    "2.0.1,                      0x020001ff, x86_64, 1, 2",
    "2.1.4,                      0x020104ff, x86_64, 1, 2",
    "a later release,            0x020105ff, x86_64, 1, 0",
    "another version format,     0x00000200, x86_64, 1, 0",
    "functions are not exported, 0x020001ff, hidden, 1, 0",
    "the CPU has a number,       0x020001ff, x86_64, 0, 0"
  })
  void storeChecksAreRemovedOnlyInAKnownBuild(
      String build, String version, String suffix, int cpu, int expectedCalls) throws Exception {
    String source =
        """
        int calls;
        unsigned uc_version(unsigned *major, unsigned *minor) { return %s; }
        long qemu_get_cpu_%s(long uc, int index) { return %d; }
        void tlb_set_dirty_%2$s(long cpu, long page) { calls++; }
        """
            .formatted(version, suffix, cpu);
    String file = Files.writeString(folder.resolve("build.c"), source).toString();
    String output = folder.resolve("build.so").toString();
    var gcc = new ProcessBuilder("gcc", "-shared", "-fPIC", file, "-o", output);
    assertThat(gcc.inheritIO().start().waitFor()).isZero();
    NativeLibrary library = NativeLibraries.open(output);

    StoreCheck.find(library, "x86_64", 0, Engine.PAGE_SIZE).skip(0x1fff, 0x2001);

    assertThat(library.getGlobalVariableAddress("calls").getInt(0))
        .as(build)
        .isEqualTo(expectedCalls);
  }

  private static void assertRefused(Runnable action, String message) {
    assertThatThrownBy(action::run)
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }
}
