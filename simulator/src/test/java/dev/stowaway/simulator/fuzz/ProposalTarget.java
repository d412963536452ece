package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.SchemeChoice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A proposal in TOML. */
final class ProposalTarget implements FuzzTarget {
  /** Each built-in scheme with each of its settings, in TOML's three ways to write a table. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    List<String> files = new ArrayList<>();
    for (String base : SchemeChoice.names()) {
      String head = "name = 'mine' # A comment.\nbase = \"%s\"\n".formatted(base);
      files.add(head);
      for (String key : SchemeChoice.builtin(base, Map.of()).keys()) {
        files.add(head + "\n[settings]\n%s = true\n".formatted(key));
        files.add(head + "settings = { \"%s\" = \"\"\"off\"\"\" }\r\n".formatted(key));
        files.add("\uFEFF" + head + "settings.%s = \"\\u006fn\"".formatted(key));
      }
    }
    return files.stream().map(text -> text.getBytes(UTF_8)).toList();
  }

  @Override
  public void read(byte[] input, Judge judge) throws IOException {
    try (ScratchFile file = ScratchFile.of(".toml", input)) {
      SchemeChoice choice = Proposals.choose(file.path().toString(), Map.of());
      Judge.printable(choice.label());
      choice.meaning().supports(Isa.ARM64);
    }
  }
}
