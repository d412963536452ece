package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What {@code scripts/fuzz} runs. Jazzer finds its two methods by name, so none of it is linked.
 */
public final class Campaign {
  private static FuzzTarget target;

  private Campaign() {}

  /** Writes each target's seeds under a folder, and prints the targets' names. */
  public static void main(String[] arguments) throws IOException {
    List<ElfImage> programs = SeedPrograms.all();
    for (Map.Entry<String, FuzzTarget> each : FuzzTarget.all().entrySet()) {
      Path folder = Files.createDirectories(Path.of(arguments[0], each.getKey(), "seeds"));
      List<byte[]> seeds = each.getValue().seeds(programs);
      for (int i = 0; i < seeds.size(); i++) {
        Files.write(folder.resolve("seed-" + i), seeds.get(i));
      }
      System.out.println(each.getKey());
    }
  }

  public static void fuzzerInitialize(String[] arguments) {
    target = FuzzTarget.all().get(arguments[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Judge.run(target, input);
  }
}
