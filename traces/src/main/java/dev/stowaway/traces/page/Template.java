package dev.stowaway.traces.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.support.file.Resources;
import dev.stowaway.traces.format.TraceJson;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes one file of an HTML resource, its style sheets, its scripts and its data. Text from a guest
 * enters only as JSON, and the page's policy lets nothing load and only these scripts run.
 */
final class Template {
  private static final Pattern STYLE = Pattern.compile("<link rel=\"stylesheet\" href=\"(.+?)\">");
  private static final Pattern SCRIPT = Pattern.compile("<script src=\"(.+?)\"></script>");
  private static final String POLICY =
      "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s";
  private static final ObjectMapper JSON = TraceJson.mapper();

  private Template() {}

  static String fill(String name, Object data) throws IOException {
    StringJoiner styles = new StringJoiner(" ");
    StringJoiner scripts = new StringJoiner(" ");
    String html = inline(inline(resource(name), STYLE, "style", styles), SCRIPT, "script", scripts);
    // Only a '<' can end a script element early, and JSON has it only inside strings.
    String json = JSON.writeValueAsString(data).replace("<", "\\u003c");
    return html.replace("{{policy}}", POLICY.formatted(styles, scripts)).replace("{{data}}", json);
  }

  private static String inline(String html, Pattern reference, String tag, StringJoiner hashes) {
    return reference
        .matcher(html)
        .replaceAll(
            found -> {
              String text = "\n" + resource(found.group(1));
              hashes.add("'sha256-" + sha256(text) + "'");
              return Matcher.quoteReplacement("<" + tag + ">" + text + "</" + tag + ">");
            });
  }

  /** A browser hashes a script after it has made all line ends LF, as these are. */
  private static String resource(String name) {
    return Resources.text(Template.class, name);
  }

  private static String sha256(String text) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
