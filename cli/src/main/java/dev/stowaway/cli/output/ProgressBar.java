package dev.stowaway.cli.output;

/** A bar on standard error, drawn only for a terminal, and wiped when the work ends. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 40;

  private final Console console;
  private final long total;
  private long done;
  private int drawn;
  private boolean closed;

  public ProgressBar(Console console, long total) {
    this.console = console;
    this.total = total;
    draw(bar());
  }

  /** May be called from any thread. */
  public synchronized void advance() {
    done++;
    draw(bar());
  }

  @Override
  public synchronized void close() {
    draw(" ".repeat(drawn) + "\r");
    closed = true;
  }

  private String bar() {
    int filled = (int) (WIDTH * done / Math.max(total, 1));
    return "[%s%s] %d/%d".formatted("#".repeat(filled), " ".repeat(WIDTH - filled), done, total);
  }

  private void draw(String line) {
    if (console.terminal() && !closed) {
      drawn = line.length();
      console.err().print("\r" + line);
      console.err().flush();
    }
  }
}
