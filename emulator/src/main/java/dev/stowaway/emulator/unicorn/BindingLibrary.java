package dev.stowaway.emulator.unicorn;

import com.github.unidbg.arm.backend.unicorn.Unicorn;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The native library in the jar of Unicorn's Java binding. We rely on the layout of its handle and
 * on QEMU's numbers for exceptions, so any build but the known ones is refused before it is loaded.
 */
final class BindingLibrary {
  private static final String RELEASE = "unidbg-unicorn2-0.9.8";

  /** The CRC-32 of that release's library for Linux and for macOS, on x86-64 and on ARM64. */
  private static final Set<Integer> CHECKSUMS =
      Set.of(0x977173e0, 0xc2ad5014, 0x8ffcbe00, 0x54312be7);

  /** Where that release's native handle keeps its {@code uc_engine *}. */
  private static final long ENGINE_POINTER_OFFSET = 0x48;

  private static @Nullable NativeLibrary loaded;

  private BindingLibrary() {}

  static synchronized NativeLibrary load() {
    if (loaded == null) {
      String host = (Platform.isMac() ? "osx" : "linux") + (Platform.isARM() ? "_arm64" : "_64");
      loaded =
          load(
              NativeLibraries.unpack("natives/" + host, System.mapLibraryName("unicorn"), RELEASE));
    }
    return loaded;
  }

  static NativeLibrary load(Path library) {
    try (var in = new CheckedInputStream(Files.newInputStream(library), new CRC32())) {
      in.transferTo(OutputStream.nullOutputStream());
      if (!CHECKSUMS.contains((int) in.getChecksum().getValue())) {
        throw new StowawayException(
            library + " is not the library of " + RELEASE + "; delete it, and use that release");
      }
      // Loading by name would find the system's library of the same name first.
      System.load(library.toString());
      return NativeLibraries.open(library.toString());
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new StowawayException(
          "cannot load " + library + "; delete it, or set XDG_CACHE_HOME to another folder", e);
    }
  }

  /** The {@code uc_engine *} of an engine, for the functions that the binding does not offer. */
  static long enginePointer(Unicorn unicorn) {
    try {
      Field handle = Unicorn.class.getDeclaredField("nativeHandle");
      handle.setAccessible(true);
      return new Pointer(handle.getLong(unicorn)).getLong(ENGINE_POINTER_OFFSET);
    } catch (ReflectiveOperationException e) {
      throw new StowawayException("this Unicorn binding is not supported; use " + RELEASE, e);
    }
  }
}
