package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.simulator.run.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

/** No verdict without evidence: what check, explore and run say where a scheme was not tested. */
class EvidenceTest {
  private static final String THROWS_IF_ASKED =
      """
      extern "C" int puts(const char*);
      int main(int count, char**) {
        if (count < 2) return puts("no config"), 1;
        try { throw 1; } catch (int) { puts("caught"); }
      }
      """;

  /** Its one block is wrong for two threads that are in handlers at once. */
  private static final String ONE_BLOCK =
      """
      #include <atomic>
      #include <cstdio>
      #include <thread>
      static void* block[3];
      extern "C" void* __cxa_get_globals() noexcept { return block; }
      extern "C" void* __cxa_get_globals_fast() noexcept { return block; }
      std::atomic<int> inside, done;
      void work(int id) {
        while (inside < id) std::this_thread::yield();
        try { throw id; } catch (...) {
          inside++;
          while (inside < 2 || done < id) std::this_thread::yield();
          try { throw; } catch (int got) { std::printf("%d got %d\\n", id, got); }
          done++;
        }
      }
      int main() { std::thread a(work, 0), b(work, 1); a.join(); b.join(); }
      """;

  @TempDir Path folder;

  @Test
  void aProgramThatNeverThrowsTestsNothingUntilItGetsItsArgument() throws IOException {
    Path program = write("asked.cpp", THROWS_IF_ASKED);

    Invocation idle =
        Invocation.of("check", "--scheme=tls", "--scheme=stock", "--isa=arm64", program);
    assertThat(idle.out())
        .containsPattern("arm64 +\\? +\\?")
        .containsOnlyOnce("no exception was thrown")
        .contains("status 1, after it printed \"no config\"");
    assertThat(idle.status()).isEqualTo(3);
    Invocation search = Invocation.of("explore", program);
    assertThat(search.out())
        .contains("inconclusive: no exception was thrown")
        .doesNotContain("held");
    assertThat(search.status()).isEqualTo(3);

    assertThat(
            Invocation.of(
                    "check", "--scheme=tls", "--scheme=stock", "--isa=arm64", "--arg=-v", program)
                .status())
        .isZero();
    assertThat(Invocation.of("explore", program, "x").out()).contains("held");
  }

  @Test
  void aProgramThatDiesInTheLoaderSaysWhy() throws IOException {
    Files.createDirectory(folder.resolve("lib"));
    write("lib/helper.cpp", "void fail() { throw 1; }");
    Path source =
        write(
            "uses.cpp",
            "// link: helper\nvoid fail();\nint main() { try { fail(); } catch (int) {} }");
    Path binary = Files.copy(binaryOf(source), folder.resolve("uses"));
    write("lib/helper.cpp", "void renamed() { throw 1; }");
    Path other = binaryOf(write("other.cpp", "// link: helper\nint main() {}"));
    Files.copy(other.resolveSibling("libhelper.so"), folder.resolve("libhelper.so"));

    Invocation check = Invocation.of("check", "--scheme=ra-slot", binary);

    assertThat(check.out()).contains("status 127", "undefined symbol");
    assertThat(check.status()).isEqualTo(3);
  }

  @Test
  void aBrokenRuntimeFailsAndIsNoOracle() throws IOException {
    Path program = write("one.cpp", ONE_BLOCK);

    Invocation check =
        Invocation.of("check", "--scheme=ra-slot", "--scheme=stock", "--isa=x86-64", program);

    assertThat(check.out())
        .containsPattern("x86-64 +pass +FAIL")
        .contains(
            "judged by the invariants alone",
            "stock breaks right-exception",
            "has replaced the program's own __cxa_get_globals");
    assertThat(Invocation.of("run", "--isa=x86-64", program).err()).contains("has replaced");
    Path withoutLines = write("bare.cpp", "// flags: -g0\n" + ONE_BLOCK);
    assertThat(Invocation.of("run", "--isa=x86-64", withoutLines).err()).contains("has replaced");
  }

  @Test
  void aRuntimeThatIsLinkedByWrappingIsMissedByJavaAndCountedUnderStock() throws IOException {
    Path program =
        write(
            "wrapped.cpp",
            """
            // link-options: --wrap=__cxa_throw
            #include <cstdlib>
            extern "C" void __wrap___cxa_throw(void*, void*, void (*)(void*)) { std::exit(0); }
            [[gnu::noipa]] void fail() { throw 1; }
            int main() { try { fail(); } catch (int) {} }
            """);

    Invocation check = Invocation.of("check", "--scheme=ra-slot", "--isa=cortex-m", program);

    assertThat(check.out()).containsOnlyOnce("throws through its own __wrap___cxa_throw");
    assertThat(check.status()).isEqualTo(3);
    assertThat(Invocation.of("explore", "--isa=cortex-m", program).status()).isEqualTo(3);
    assertThat(Invocation.of("run", "--isa=cortex-m", program).err()).contains("misses");
    assertThat(Invocation.of("run", "--isa=cortex-m", "--scheme=stock", "--stats", program).err())
        .containsPattern("throws +1\n");
  }

  @Test
  void aProposalThatIsNeverCalledDoesNotPass() throws IOException {
    Path forgetful = write("forgetful.cpp", "extern \"C\" void __wrap___cxa_throw() {}");

    Invocation check =
        Invocation.of("check", "--scheme", forgetful, "--isa=arm64", "corpus:cleanup_order");

    assertThat(check.out()).contains("no function of forgetful was called");
    assertThat(check.status()).isEqualTo(3);
  }

  @Test
  void aProgramThatDoesNotCompileIsOneRow() throws IOException {
    Path bad = write("bad.cpp", "int main() { return missing; }");

    Invocation check =
        Invocation.of(
            "check", "--scheme=tls", "--scheme=global", "--isa=arm64", bad, "lesson:stash");

    assertThat(check.out())
        .containsPattern("bad +arm64 +\\? +\\?\\s+stash +arm64 +pass +pass")
        .containsOnlyOnce("bad does not compile");
    assertThat(check.status()).isEqualTo(2);
  }

  @Test
  void aPassThatNeededTheSimulatorsAidSaysSo() {
    assertThat(
            Invocation.of("check", "--scheme=ra-slot", "--isa=arm64", "corpus:longjmp_same_frame")
                .out())
        .contains("note: ra-slot on longjmp_same_frame", "into a record");
  }

  @Test
  void statisticsOfARuntimeInTheGuestAreInstructionsAndBytes() throws IOException {
    Path json = folder.resolve("s.json");

    Invocation.of(
        "run", "--scheme=stock", "--stats-json", json, write("asked.cpp", THROWS_IF_ASKED), "x");

    JsonNode counts = new ObjectMapper().readTree(json.toFile());
    assertThat(counts.at("/guestOperations/throw/calls").asInt()).isEqualTo(1);
    assertThat(counts.at("/guestOperations/throw/threadPointerReads").asInt()).isPositive();
    assertThat(counts.at("/linkedBytes/toolchain/code").asInt()).isPositive();
  }

  /** The attributes are those that Jenkins' junit-10.xsd allows there. */
  @Test
  void theJunitReportCountsSkippedTestsOnlyInItsSuites() throws Exception {
    Path xml = folder.resolve("r.xml");
    Invocation.of(
        "check", "--scheme=reserved-register", "--isa=x86-64", "--junit", xml, "lesson:stash");

    Element root =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(xml.toFile())
            .getDocumentElement();

    assertThat(
            IntStream.range(0, root.getAttributes().getLength())
                .mapToObj(i -> root.getAttributes().item(i).getNodeName()))
        .isSubsetOf("name", "time", "tests", "failures", "errors");
    assertThat(((Element) root.getElementsByTagName("testsuite").item(0)).getAttribute("skipped"))
        .isEqualTo("1");
  }

  private static Path binaryOf(Path source) {
    return Program.locate(source.toString(), Optional.empty(), Optional.empty()).binary();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
