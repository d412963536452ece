package dev.stowaway.programs.host;

import dev.stowaway.programs.ProgramException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** This module's resources as files, whether they lie in a jar or in a build folder. */
public final class Bundle {
  private Bundle() {}

  /** Reads from a path that is valid only during the call. */
  public interface Reader<T> {
    T read(Path path) throws IOException;
  }

  /** Reads the bundled file or folder of that name. */
  public static <T> T read(String name, Reader<T> reader) {
    try {
      Path home = Path.of(Bundle.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(home)) {
        return reader.read(home.resolve(name));
      }
      try (FileSystem jar = FileSystems.newFileSystem(home)) {
        return reader.read(jar.getPath(name));
      }
    } catch (IOException | URISyntaxException e) {
      throw new ProgramException(
          "cannot read the bundled %s; build Stowaway again".formatted(name), e);
    }
  }

  /** Copies a bundled file to the cache, unless the same content is there already. */
  public static Path extract(String name) {
    byte[] content = read(name, Files::readAllBytes);
    String fileName = Path.of(name).getFileName().toString();
    return new Cache(Cache.defaultRoot(System.getenv())).file(fileName, content);
  }
}
