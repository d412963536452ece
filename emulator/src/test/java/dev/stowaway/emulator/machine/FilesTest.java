package dev.stowaway.emulator.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.access.HostAccess.Grant;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guest's file system, against Linux and against a guest that tries to leave it. */
class FilesTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"x86_64-linux-gnu,x86_64", "aarch64-linux-gnu,aarch64", "arm-linux-gnueabihf,arm"})
  void fileCallsAgreeWithLinuxWhetherOrNotTheyReachTheHost(String triplet, String qemu)
      throws Exception {
    Path program = compile(triplet, "files");
    Path linux = withData("linux");
    Path ours = withData("ours");
    Map<String, String> before = snapshot(ours);
    List<Grant> grants = List.of(new Grant(ours, true));
    String expected = execute(linux, "qemu-" + qemu, program.toString());

    assertThat(run(program, ours, grants, false)).isEqualTo(expected);
    assertThat(snapshot(ours)).isEqualTo(before);
    assertThat(run(program, ours, grants, true)).isEqualTo(expected);
    assertThat(snapshot(ours)).isEqualTo(snapshot(linux)).isNotEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noLinkDotsRenameOrDescriptorLeadsOut(boolean changesHost) throws Exception {
    Path outside = Files.createDirectory(root.resolve("outside"));
    Path readable = Files.createDirectory(root.resolve("readable"));
    Path writable = root.resolve("writable");
    Path kept = Files.createDirectories(writable.resolve("kept"));
    Path secret = Files.writeString(outside.resolve("secret"), "private");
    Files.writeString(readable.resolve("file"), "fixed");
    Files.createSymbolicLink(writable.resolve("exit"), outside);
    execute(writable, "mkfifo", "pipe");
    Path program = compile("aarch64-linux-gnu", "confined");
    Map<String, String> before = snapshot(root);
    FileTime modified = Files.getLastModifiedTime(secret);
    List<Grant> grants =
        List.of(new Grant(readable, false), new Grant(writable, true), new Grant(kept, false));

    assertThat(run(program, root, grants, changesHost, outside.toString())).isEqualTo("done\n");

    Map<String, String> after = snapshot(root);
    if (changesHost) {
      assertThat(after).containsEntry("writable/own", "100755 ");
      after.keySet().removeIf(path -> path.startsWith("writable/") && !before.containsKey(path));
    }
    assertThat(after).isEqualTo(before);
    assertThat(Files.getLastModifiedTime(secret)).isEqualTo(modified);
  }

  private Path withData(String name) throws IOException {
    Path data = Files.createDirectories(root.resolve(name).resolve("data"));
    Files.writeString(data.resolve("input"), "input");
    Files.writeString(data.resolve("untouched"), "untouched");
    Files.createSymbolicLink(data.resolve("link"), Path.of("input"));
    return data.getParent();
  }

  /** The mode and contents of all that is in a folder. */
  private static Map<String, String> snapshot(Path folder) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.toList()) {
        boolean regular = Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS);
        files.put(
            folder.relativize(file).toString(),
            "%o %s"
                .formatted(
                    (int) Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS),
                    regular ? new String(Files.readAllBytes(file), UTF_8) : ""));
      }
    }
    return files;
  }

  private Path compile(String triplet, String name) throws Exception {
    Path program = root.resolve(name);
    String source = "src/test/resources/programs/" + name + ".c";
    execute(Path.of("."), triplet + "-gcc", "-w", "-static", source, "-o", program.toString());
    return program;
  }

  private static String execute(Path folder, String... command) throws Exception {
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static String run(
      Path program, Path folder, List<Grant> grants, boolean changesHost, String... arguments) {
    var out = new ByteArrayOutputStream();
    var access =
        new HostAccess(
            Optional.empty(),
            List.of(),
            grants,
            Map.of(),
            folder,
            changesHost,
            Optional.empty(),
            Optional.empty());
    List<String> argv = Stream.concat(Stream.of("program"), Stream.of(arguments)).toList();
    var config =
        new MachineConfig(argv, InputStream.nullInputStream(), out, out, 0, access, Limits.DEFAULT);
    try (Machine machine = Machine.load(program, ElfImage.read(program), config, EventSink.NONE)) {
      assertThat(machine.run()).as("%s", out).isEqualTo(new Outcome.Exited(0));
    }
    return out.toString(UTF_8);
  }
}
