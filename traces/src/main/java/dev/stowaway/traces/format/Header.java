package dev.stowaway.traces.format;

import dev.stowaway.support.text.Text;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The first line of a trace: all that a run depends on, apart from its standard input.
 *
 * @param program the program as the user named it: a path or {@code lesson:NAME}
 * @param sha256 of the ELF file that ran
 * @param arguments the guest's {@code argv}, its own name first
 * @param settings the scheme's settings
 * @param options the machine's other options, where they are not the default
 */
public record Header(
    String program,
    String sha256,
    String isa,
    List<String> arguments,
    String scheme,
    Map<String, String> settings,
    long seed,
    Map<String, String> options) {

  /** The value of a header's {@code format} field. */
  public static final String FORMAT = "stowaway-trace";

  /** The version that is written, and the newest that can be read. */
  public static final int VERSION = 1;

  public Header {
    arguments = List.copyOf(arguments);
    // The maps are sorted, so that equal headers are written as equal bytes.
    settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    options = Collections.unmodifiableMap(new TreeMap<>(options));
  }

  /** One line for a reader, safe to print. */
  public String summary() {
    String changed = settings.isEmpty() ? "" : " " + settings;
    return Text.safe(
        "%s on %s, scheme %s%s, seed %s".formatted(program, isa, scheme, changed, seed));
  }
}
