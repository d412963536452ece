package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.Streams;
import java.nio.file.Path;
import java.util.List;

/**
 * A whole file, up to its first instruction: segments, the dynamic loader, the stack, intercepts.
 */
final class LoaderTarget implements FuzzTarget {
  private static final Instrument STOP_AT_ONCE =
      new Instrument() {
        @Override
        public void started(Run run) {
          run.machine().stop();
        }
      };

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return new ElfTarget().seeds(programs);
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Path program = ScratchFile.unwritten(".elf").path();
    ElfImage image = ElfImage.parse("input", input);
    Streams streams = Streams.none().withWarnings(Judge::printable);
    Run.execute(RunSpec.of(program), image, streams, List.of(STOP_AT_ONCE));
  }
}
