package dev.stowaway.emulator.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.support.access.HostAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryCacheTest {
  @Test
  void aLaterRunDoesNotAskTheHostAgain(@TempDir Path folder) throws IOException {
    Sysroot sysroot = new Sysroot(folder.resolve("root"), "aarch64-linux-gnu");
    ElfImage program = ElfImage.read(Path.of("/bin/sh"));
    Supplier<Libraries> maker =
        () -> new Libraries(program, folder, "/app", sysroot, HostAccess.NONE, Limits.DEFAULT);
    LibraryCache cache = new LibraryCache();
    assertThat(cache.forNewRun(maker).isFolder("/app/plugins")).isFalse();

    Files.createDirectory(folder.resolve("plugins"));

    assertThat(cache.forNewRun(maker).isFolder("/app/plugins")).isFalse();
    assertThat(new LibraryCache().forNewRun(maker).isFolder("/app/plugins")).isTrue();
  }
}
