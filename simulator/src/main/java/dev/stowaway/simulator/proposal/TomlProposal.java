package dev.stowaway.simulator.proposal;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A proposal that is a built-in scheme with other settings. */
final class TomlProposal {
  private static final String NAME = "name";
  private static final String BASE = "base";
  private static final String SETTINGS = "settings";
  private static final List<String> KEYS = List.of(NAME, BASE, SETTINGS);
  private static final Pattern SCHEME_NAME = Pattern.compile("[\\p{L}\\p{N}_.+-]{1,64}");

  private static final Pattern BARE_VALUE =
      Pattern.compile("[^#=]*=\\s*+(?!(?:true|false)\\b|[\"'\\[{\\d+-])([^\\s#]+)");

  /** The most characters of a key or value that a message shows. No valid one is longer. */
  private static final int MAX_SHOWN = 100;

  private final Path file;
  private final List<String> lines;

  private TomlProposal(Path file, String text) {
    this.file = file;
    lines = text.lines().toList();
  }

  static SchemeChoice parse(Path file, String text) {
    TomlProposal proposal = new TomlProposal(file, text);
    try {
      return proposal.choice(new TomlMapper().readTree(text));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      int line = at == null ? 1 : at.getLineNr();
      throw new StowawayException(
          "%s:%d: %s".formatted(file, line, proposal.syntaxError(line, e)), e);
    }
  }

  /** For a value such as False, or a name without quotes, the parser says only "Unknown token". */
  private String syntaxError(int line, JsonProcessingException error) {
    Matcher bare = BARE_VALUE.matcher(line >= 1 && line <= lines.size() ? lines.get(line - 1) : "");
    return bare.lookingAt()
        ? "%s is not a TOML value; write true or false in lower case, or a name in straight quotes, as in \"ra-slot\""
            .formatted(shown(bare.group(1)))
        : Text.safe(error.getOriginalMessage(), 2 * MAX_SHOWN)
            + "; write it as in docs/proposals.md";
  }

  private SchemeChoice choice(JsonNode root) {
    for (Map.Entry<String, JsonNode> each : root.properties()) {
      if (!KEYS.contains(each.getKey())) {
        throw problem(
            each.getKey(),
            "unknown key '%s'; use name, base, and a table [settings]"
                .formatted(shown(each.getKey())));
      }
    }
    if (!root.path(BASE).isTextual()) {
      throw problem(BASE, "it names no base scheme; write a line such as base = \"ra-slot\"");
    }
    if (root.has(SETTINGS) && !root.get(SETTINGS).isObject()) {
      throw problem(SETTINGS, "settings must be a table; start it with a line [settings]");
    }
    SchemeChoice choice =
        at(BASE, () -> SchemeChoice.builtin(shown(root.get(BASE).asText()), Map.of()));
    for (Map.Entry<String, JsonNode> each : root.path(SETTINGS).properties()) {
      Map<String, String> setting = Map.of(shown(each.getKey()), shown(each.getValue()));
      SchemeChoice before = choice;
      choice = at(each.getKey(), () -> before.with(setting));
    }
    return choice.from(root.has(NAME) ? name(root.get(NAME)) : Proposals.nameOf(file), file);
  }

  /** Dotted keys nest tables without a limit, so their contents are not spelled out. */
  private static String shown(JsonNode value) {
    if (value.isContainerNode()) {
      return value.isArray() ? "[...]" : "{...}";
    }
    return shown(value.asText());
  }

  /** What a message may repeat of the file. A key or value that is right stays as it is. */
  private static String shown(String text) {
    return Text.safe(text, MAX_SHOWN);
  }

  private String name(JsonNode node) {
    String name = node.asText();
    if (!SCHEME_NAME.matcher(name).matches() || SchemeChoice.names().contains(name)) {
      throw problem(
          NAME,
          "the name must be one word of letters, digits or _.+- and not that of a built-in scheme");
    }
    return name;
  }

  private SchemeChoice at(String key, Supplier<SchemeChoice> step) {
    try {
      return step.get();
    } catch (StowawayException e) {
      throw problem(key, String.valueOf(e.getMessage()));
    }
  }

  /** The parser's tree has no positions, so this finds the line that defines the key. */
  private StowawayException problem(String key, String message) {
    Pattern definition =
        Pattern.compile("(^|[\\s\\[{,.\"'])" + Pattern.quote(key) + "[\"']?\\s*[=.\\]]");
    int index =
        IntStream.range(0, lines.size())
            .filter(i -> definition.matcher(lines.get(i).replaceFirst("#.*", "")).find())
            .findFirst()
            .orElse(0);
    return new StowawayException("%s:%d: %s".formatted(file, index + 1, message));
  }
}
