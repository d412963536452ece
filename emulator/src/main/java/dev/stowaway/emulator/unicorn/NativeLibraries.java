package dev.stowaway.emulator.unicorn;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.stowaway.abi.StowawayException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** Opens native libraries. Those in our jars are unpacked once, to the user's cache. */
public final class NativeLibraries {
  /** RTLD_GLOBAL is left out because the two Unicorn libraries export the same names. */
  private static final int RTLD_LAZY = 1;

  private static boolean jnaPrepared;

  private NativeLibraries() {}

  /** Opens a library by path, or by a name that the system's loader knows. */
  public static synchronized NativeLibrary open(String name) {
    if (!jnaPrepared) {
      prepareJna();
      jnaPrepared = true;
    }
    return NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY));
  }

  /** By default, JNA unpacks its own library and runs ldconfig on every start. */
  private static void prepareJna() {
    String folder = "com/sun/jna/" + Platform.RESOURCE_PREFIX;
    Path file = unpack(folder, jniName("jnidispatch"), "jna-" + Native.VERSION);
    System.getProperties().putIfAbsent("jna.boot.library.path", String.valueOf(file.getParent()));
    System.getProperties().putIfAbsent("jna.platform.library.path", "");
  }

  /** By default, jffi also unpacks its library on every start. */
  static void prepareJffi() {
    String host = Platform.isMac() ? "Darwin" : Platform.ARCH.replace('-', '_') + "-Linux";
    Path file = unpack("jni/" + host, jniName("jffi-1.2"), "jffi-1.3.13");
    System.getProperties().putIfAbsent("jffi.boot.library.path", String.valueOf(file.getParent()));
  }

  private static String jniName(String library) {
    return System.mapLibraryName(library).replace(".dylib", ".jnilib");
  }

  /** Returns the path of a copy of a resource, in a cache folder named after its release. */
  static Path unpack(String folder, String name, String release) {
    String resource = "/" + folder + "/" + name;
    Path cached = cacheFolder().resolve(release + "-" + Platform.RESOURCE_PREFIX).resolve(name);
    try {
      return Files.exists(cached) ? cached : copy(resource, cached);
    } catch (IOException unwritableCache) {
      return copyToTemporaryFolder(resource, name);
    }
  }

  private static Path copyToTemporaryFolder(String resource, String name) {
    try {
      Path folder = Files.createTempDirectory("stowaway");
      folder.toFile().deleteOnExit();
      folder.resolve(name).toFile().deleteOnExit();
      return copy(resource, folder.resolve(name));
    } catch (IOException e) {
      throw new StowawayException(
          "cannot unpack " + name + "; set XDG_CACHE_HOME to a folder that you can write to", e);
    }
  }

  private static Path copy(String resource, Path target) throws IOException {
    try (InputStream in = NativeLibraries.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw new StowawayException(
            "there is no CPU engine for " + Platform.RESOURCE_PREFIX + "; use a 64-bit Linux host");
      }
      // Another process may be doing the same, so the file appears whole or not at all.
      Path partial = Files.createTempFile(Files.createDirectories(target.getParent()), "", ".part");
      partial.toFile().deleteOnExit();
      Files.copy(in, partial, StandardCopyOption.REPLACE_EXISTING);
      return Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static Path cacheFolder() {
    String home = System.getenv("XDG_CACHE_HOME");
    Path root =
        home == null || home.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".cache")
            : Path.of(home);
    return root.toAbsolutePath().resolve("stowaway").resolve("native");
  }
}
