package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.text.Text;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One of gdb's packets, checked against its syntax (its manual, "Remote Protocol", "Packets"). */
public record Request(Kind kind, List<String> fields) {
  private static final String NUMBER = "(\\p{XDigit}{1,16})";
  private static final String THREAD = "(-1|\\p{XDigit}{1,7})";
  private static final String BYTES = "(\\p{XDigit}*+)";
  private static final Pattern ACTION =
      Pattern.compile("(?:[cs]|[CS](\\p{XDigit}{2}))(?::" + THREAD + ")?");

  /** The packets that are served, each with its start and the syntax of its rest. */
  public enum Kind {
    STOP_REASON("?", ""),
    READ_REGISTERS("g", ""),
    WRITE_REGISTER("P", "(\\p{XDigit}{1,4})=" + BYTES),
    READ_MEMORY("m", NUMBER + "," + NUMBER),
    WRITE_MEMORY("M", NUMBER + "," + NUMBER + ":" + BYTES),
    INSERT("Z", "([0-4])," + NUMBER + "," + NUMBER),
    REMOVE("z", "([0-4])," + NUMBER + "," + NUMBER),
    RESUME_ACTIONS("vCont?", ""),
    RESUME("vCont;", "(.+)"),
    STEP_BACK("bs", ""),
    CONTINUE_BACK("bc", ""),
    SELECT_THREAD("H", "([gc])" + THREAD),
    IS_ALIVE("T", THREAD),
    FIRST_THREADS("qfThreadInfo", ""),
    MORE_THREADS("qsThreadInfo", ""),
    IS_ATTACHED("qAttached", ""),
    FEATURES("qSupported", "(?::.*)?"),
    NO_ACKNOWLEDGEMENTS("QStartNoAckMode", ""),
    READ_OBJECT("qXfer:", "([a-z0-9-]+):read:([^:]*):" + NUMBER + "," + NUMBER),
    THREAD_LOCAL("qGetTLSAddr:", THREAD + "," + NUMBER + "," + NUMBER),
    MONITOR("qRcmd,", BYTES),
    OPEN_FILE("vFile:open:", BYTES + "," + NUMBER + "," + NUMBER),
    READ_FILE("vFile:pread:", NUMBER + "," + NUMBER + "," + NUMBER),
    CLOSE_FILE("vFile:close:", NUMBER),
    KILL("vKill;", NUMBER),
    DETACH("D", ""),
    /** Gets the empty reply, which says that it is not supported. */
    OTHER("", ".*");

    private final String start;
    private final Pattern rest;

    Kind(String start, String rest) {
      this.start = start;
      this.rest = Pattern.compile(rest, Pattern.DOTALL);
    }
  }

  /**
   * What a thread is to do when the run goes on.
   *
   * @param signal gdb's number of the signal that it is to get, or 0
   * @param thread 0 or less for all that have no earlier action
   */
  record Action(boolean step, int signal, int thread) {
    boolean appliesTo(int other) {
      return thread <= 0 || thread == other;
    }
  }

  static Request parse(String text) {
    Kind kind =
        Stream.of(Kind.values())
            .filter(each -> text.startsWith(each.start))
            .findFirst()
            .orElseThrow();
    Matcher rest = kind.rest.matcher(text.substring(kind.start.length()));
    if (!rest.matches()) {
      throw malformed("the packet " + Text.quote(text));
    }
    Request request =
        new Request(
            kind, IntStream.rangeClosed(1, rest.groupCount()).mapToObj(rest::group).toList());
    request.check();
    return request;
  }

  static StowawayException malformed(String what) {
    return new StowawayException(
        "the debugger sent %s, which is not gdb's remote protocol; connect with gdb's `target remote`"
            .formatted(what));
  }

  /** Refuses what the patterns let through. */
  private void check() {
    switch (kind) {
      case RESUME -> actions();
      case WRITE_REGISTER -> bytes(1);
      case WRITE_MEMORY -> bytes(2);
      case MONITOR, OPEN_FILE -> bytes(0);
      default -> {}
    }
  }

  long number(int field) {
    return Long.parseUnsignedLong(fields.get(field), 16);
  }

  /** A length, cut to what fits in a reply even if each byte takes two. */
  int length(int field) {
    int most = PacketReader.MAX_SIZE / 2 - Long.SIZE;
    return Long.compareUnsigned(number(field), most) > 0 ? most : (int) number(field);
  }

  int thread(int field) {
    return Integer.parseInt(fields.get(field), 16);
  }

  byte[] bytes(int field) {
    if (fields.get(field).length() % 2 != 0) {
      throw malformed("half a byte");
    }
    return HexFormat.of().parseHex(fields.get(field));
  }

  String text(int field) {
    return new String(bytes(field), UTF_8);
  }

  List<Action> actions() {
    List<Action> actions = new ArrayList<>();
    for (String text : fields.get(0).split(";", -1)) {
      Matcher action = ACTION.matcher(text);
      if (!action.matches()) {
        throw malformed("the action " + Text.quote(text));
      }
      actions.add(
          new Action(
              Character.toLowerCase(text.charAt(0)) == 's',
              Integer.parseInt(Objects.requireNonNullElse(action.group(1), "0"), 16),
              Integer.parseInt(Objects.requireNonNullElse(action.group(2), "0"), 16)));
    }
    return actions;
  }
}
