package dev.stowaway.emulator.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileViewCacheTest {
  @Test
  void aLaterRunDoesNotAskTheHostAgain(@TempDir Path folder) throws IOException {
    Sysroot sysroot = new Sysroot(folder.resolve("root"), "aarch64-linux-gnu");
    Supplier<FileView> maker =
        () -> new FileView(Isa.ARM64, sysroot, folder, List.of(), Limits.DEFAULT);
    FileViewCache files = new FileViewCache();
    assertThat(files.forNewRun(maker).isFolder("/app/plugins")).isFalse();

    Files.createDirectory(folder.resolve("plugins"));

    assertThat(files.forNewRun(maker).isFolder("/app/plugins")).isFalse();
    assertThat(new FileViewCache().forNewRun(maker).isFolder("/app/plugins")).isTrue();
  }
}
