package dev.stowaway.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.cli.commands.StowawayCommand;
import dev.stowaway.cli.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

class CheckCommandTest {
  @TempDir Path folder;

  @Test
  void inputAndOutputAreComparedAsBytes() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("echo.cpp"),
            """
            #include <cstdio>
            int main() {
              int count = 0;
              for (int c; (c = getchar()) != EOF; count++) putchar(c);
              try { throw count; } catch (int status) { return status; }
            }
            """);
    Files.writeString(folder.resolve("echo.STDIN"), "caf\u00e9\r\n", ISO_8859_1);
    Object[] check = {"check", "--scheme=tls", "--isa=arm64", source};

    Files.writeString(folder.resolve("echo.expected"), "caf\u00e9\nexit=6\n", ISO_8859_1);
    assertThat(Invocation.of(check).status()).isZero();

    Files.writeString(folder.resolve("echo.expected"), "caf\u00e8\nexit=6\n", ISO_8859_1);
    assertThat(Invocation.of(check).out())
        .contains("printed \"caf\\xe9\" where the expected file has \"caf\\xe8\"", "echo.STDIN");
  }

  @Test
  void jsonHasARowForEachProgramIsaAndScheme() throws IOException {
    Path json = folder.resolve("r.json");

    Invocation run =
        check(
            "--scheme=tls --scheme=reserved-register --isa=arm64 --isa=x86-64",
            "--json",
            json,
            "lesson:stash",
            "lesson:fibers");

    assertThat(run.status()).isEqualTo(1);
    assertThat(rows(json))
        .containsExactly(
            "stash arm64 tls pass",
            "stash arm64 reserved-register pass",
            "stash x86-64 tls pass",
            "stash x86-64 reserved-register not-applicable",
            "fibers arm64 tls fail",
            "fibers arm64 reserved-register fail",
            "fibers x86-64 tls fail",
            "fibers x86-64 reserved-register not-applicable");
    JsonNode first = new ObjectMapper().readTree(json.toFile()).at("/results/0");
    assertThat(first.at("/operations/throw/calls").asInt()).isEqualTo(1);
    assertThat(first.get("usedThreadIdentity").asBoolean()).isTrue();
  }

  @Test
  void aFailureNamesItsPlaceAndACommandThatRepeatsIt() throws IOException {
    Path json = folder.resolve("r.json");
    check(
        "--scheme=ra-slot --set=end-newest-caught=off --isa=x86-64 lesson:two-exceptions --json",
        json);

    JsonNode result = new ObjectMapper().readTree(json.toFile()).at("/results/0");
    JsonNode violation = result.at("/violations/0");
    assertThat(violation.get("invariant").asText()).isEqualTo("right-exception");
    assertThat(violation.get("event").asText()).isEqualTo("end-catch");
    assertThat(violation.get("function").asText()).isEqualTo("translate()");
    assertThat(violation.get("instruction").asText()).matches("call .* <__cxa_end_catch>");
    assertThat(violation.get("source").asText()).contains("two-exceptions.cpp:");

    Invocation again =
        Invocation.of(Stream.of(result.get("command").asText().split(" ", -1)).skip(1).toArray());
    assertThat(again.status()).isEqualTo(123);
    assertThat(again.err())
        .contains(violation.get("detail").asText(), violation.get("pc").asText());
  }

  @Test
  void theMonitorLeavesAGoodRunAsItIs() {
    assertThat(Invocation.of("run", "--monitor", "--stats", "lesson:threads"))
        .isEqualTo(Invocation.of("run", "--stats", "lesson:threads"))
        .extracting(Invocation::status)
        .isEqualTo(0);
  }

  @Test
  void runningOutOfBudgetIsInconclusive() {
    Invocation run =
        check("--scheme=ra-slot --isa=arm64 --max-instructions=300 lesson:destructors");

    assertThat(run.out())
        .contains(
            "inconclusive: ra-slot on destructors",
            "budget of 300 instructions; raise --max-instructions");
    assertThat(run.status()).isEqualTo(3);
  }

  @Test
  void shardsDivideTheRows() throws IOException {
    String all = "--scheme=tls --isa=arm64 lesson:stash lesson:rethrow lesson:threads";
    Path first = folder.resolve("1.json");
    Path second = folder.resolve("2.json");

    check(all, "--shard=1/2", "--json", first);
    check(all, "--shard=2/2", "--json", second);

    assertThat(rows(first)).containsExactly("stash arm64 tls pass", "threads arm64 tls pass");
    assertThat(rows(second)).containsExactly("rethrow arm64 tls pass");
    assertThat(check(all, "--shard=9/9").status()).isZero();
  }

  @Test
  void theReportsKeepMarkupAsText() throws Exception {
    Path source = folder.resolve("a<b>&|é.cpp");
    Files.writeString(
        source, "#include <cstdio>\nint main() { std::puts(\"<script>]]>\\033[2J\"); }");
    Files.writeString(folder.resolve("a<b>&|é.expected"), "other\r\nexit=0\r\n");
    Path xml = folder.resolve("r.xml");
    Path html = folder.resolve("r.html");
    Path markdown = folder.resolve("r.md");

    Invocation run =
        check(
            "--scheme=ra-slot --isa=x86-64",
            "--junit",
            xml,
            "--html",
            html,
            "--markdown",
            markdown,
            source);

    assertThat(run.out())
        .contains("<script>]]>\\x1b[2J", "'" + source + "'")
        .doesNotContain("\033");
    Document junit = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(xml.toFile());
    assertThat(junit.getDocumentElement().getAttribute("failures")).isEqualTo("1");
    assertThat(junit.getElementsByTagName("failure").item(0).getTextContent())
        .contains("<script>]]>");
    assertThat(Files.readString(html))
        .contains("&lt;script&gt;", "a&lt;b&gt;&amp;|é", "<polyline", "ra-slot idle-shortcut=off")
        .doesNotContain("<script", "<b>");
    assertThat(Files.readString(markdown)).contains("| a\\<b\\>\\&\\|é | x86-64 | FAIL |");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--scheme=nope | unknown scheme 'nope'",
        "--scheme=missing.toml | missing.toml is not a file",
        "--scheme=tls --set=scan-stack=on | tls has no setting 'scan-stack'",
        "--set=scan=on | ra-slot has no setting 'scan'",
        "--shard=0/2 | I from 1 to N",
        "--jobs=0 | above 0",
        "--isa=arm64 --build=x86-64,gcc,O2,static | rules out",
        "--json=no/such/folder.json | cannot write",
        "--html first.cpp lesson:stash | give the output a file name of its own",
        "missing.cpp | missing.cpp"
      })
  void badInputGetsOneLineBeforeAnythingRuns(String arguments, String words) {
    check(arguments).assertSaysOnly(2, words);
  }

  @Test
  void aReportNeverReplacesAProposal() throws IOException {
    Path proposal = Files.writeString(folder.resolve("mine.toml"), "base = 'tls'");

    check("lesson:stash --scheme", proposal, "--json", proposal)
        .assertSaysOnly(2, "name of a proposal");
    assertThat(proposal).hasContent("base = 'tls'");
  }

  @Test
  void anEmptyShardSaysSo() {
    Invocation run = check("--scheme=tls --isa=arm64 --shard=2/2 lesson:stash");

    assertThat(run.status()).isZero();
    assertThat(run.err()).contains("this shard is empty");
  }

  @Test
  void aTerminalGetsAProgressBar() {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Console terminal =
        Console.of(InputStream.nullInputStream(), new ByteArrayOutputStream(), err, true);

    StowawayCommand.execute(
        terminal, "check", "--scheme=tls", "--scheme=global", "--isa=arm64", "lesson:stash");

    assertThat(err.toString(StandardCharsets.UTF_8)).contains("] 1/2", "#] 2/2").endsWith(" \r");
  }

  @Test
  void schemesListsNamesAndSettings() {
    assertThat(Invocation.of("schemes").out())
        .contains("ra-slot-literal", "reserved-register", "stock")
        .containsPattern("scan-stack +on ")
        .containsPattern("idle-shortcut +on ");
  }

  @Test
  void runRefusesASchemeOnAnIsaThatLacksIt() {
    Invocation.of("run", "--scheme=reserved-register", "--isa=x86-64", "lesson:stash")
        .assertSaysOnly(125, "does not exist on x86-64");
  }

  private static Invocation check(String words, Object... more) {
    return Invocation.of(
        Stream.concat(Stream.of(("check " + words).split(" ", -1)), Stream.of(more)).toArray());
  }

  private static List<String> rows(Path json) throws IOException {
    return new ObjectMapper()
        .readTree(json.toFile())
        .get("results")
        .valueStream()
        .map(row -> Stream.of("program", "isa", "scheme", "verdict").map(k -> row.get(k).asText()))
        .map(fields -> String.join(" ", fields.toList()))
        .toList();
  }
}
