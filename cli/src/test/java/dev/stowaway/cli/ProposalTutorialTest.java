package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/proposals.md as a reader would: saves its files, and runs its commands. */
class ProposalTutorialTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?:Save this as `(\\S+)`:\n\n)?```(\\w+)\n(.*?)```", Pattern.DOTALL);

  @TempDir Path folder;

  @Test
  void eachCommandPrintsWhatThePageShows() throws IOException {
    Matcher block = BLOCK.matcher(Files.readString(Path.of("../docs/proposals.md")));
    Path saved = folder;
    int commands = 0;
    while (block.find()) {
      List<String> lines = block.group(3).lines().toList();
      if (block.group(1) != null) {
        saved = Files.writeString(folder.resolve(block.group(1)), block.group(3));
        assertThat(lines).hasSizeLessThanOrEqualTo(60);
      } else if (block.group(2).equals("diff")) {
        String source = Files.readString(saved);
        Files.writeString(
            saved, source.replace(lines.get(0).substring(1), lines.get(1).substring(1)));
      } else {
        follow(lines.get(0), lines.subList(1, lines.size()));
        commands++;
      }
    }
    assertThat(commands).isEqualTo(3);
  }

  private void follow(String command, List<String> shown) {
    Invocation run =
        Invocation.of(
            Stream.of(command.split(" ", -1))
                .skip(2)
                .map(word -> Files.exists(folder.resolve(word)) ? folder.resolve(word) : word)
                .toArray());

    String pattern =
        shown.stream()
            .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line + "\n"))
            .collect(Collectors.joining());
    assertThat(run.out().replace(folder + "/", "")).as(run.err()).matches(pattern);
    assertThat(run.status()).isEqualTo(run.out().contains("FAIL") ? 1 : 0);
  }
}
