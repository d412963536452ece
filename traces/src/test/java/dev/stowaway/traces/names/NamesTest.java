package dev.stowaway.traces.names;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.Event;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Samples;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.narrate.Narrator;
import dev.stowaway.traces.state.TraceState;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NamesTest {
  private static final String REALLOC_INSERT =
      "_ZNSt6vectorIiSaIiEE17_M_realloc_insertIJRKiEEEvN9__gnu_cxx17__normal_iteratorIPiS1_EEDpOT_";

  @Test
  void functionsAndTypesAreDemangled() {
    assertThat(Names.function("_Z5parsei")).isEqualTo("parse(int)");
    assertThat(Names.function("_Z5parsei.cold")).startsWith("parse(int)").contains("cold");
    assertThat(Names.function(REALLOC_INSERT)).contains("::_M_realloc_insert<int const&>(");
    assertThat(Names.within("in _Z5parsei: a_Z1fv")).isEqualTo("in parse(int): a_Z1fv");
    assertThat(Names.type("PKc")).isEqualTo("char const*");
    assertThat(Names.type("St13runtime_error")).isEqualTo("std::runtime_error");
    assertThat(Names.type("*N12_GLOBAL__N_11AE")).isEqualTo("(anonymous namespace)::A");
  }

  @Test
  void otherNamesStayAsTheyAre() {
    assertThat(Names.function("f")).isEqualTo("f");
    assertThat(Names.function("_Z99x")).isEqualTo("_Z99x");
    assertThat(Names.type("99x")).isEqualTo("99x");
  }

  @Test
  void aNameThatDoublesItselfStaysMangled() {
    StringBuilder name = new StringBuilder("_Z1f1AIiiE");
    for (int i = 0; i < 60; i++) {
      String previous = "S" + Integer.toString(i, 36).toUpperCase(Locale.ROOT) + "_";
      name.append("S_I").append(previous).append(previous).append('E');
    }
    assertThat(Names.function(name.toString())).isEqualTo(name.toString());
  }

  @Test
  void deepAndMutatedNamesEnd() {
    assertThat(Names.type("P".repeat(1000) + "i")).startsWith("int***");
    assertThat(Names.type("P".repeat(1_000_000) + "i")).hasSizeLessThan(3000);
    Random random = new Random(1);
    for (int i = 0; i < Integer.getInteger("mutations", 5000); i++) {
      StringBuilder name = new StringBuilder(REALLOC_INSERT);
      for (int edits = random.nextInt(6); edits >= 0; edits--) {
        name.setCharAt(2 + random.nextInt(name.length() - 2), (char) ('0' + random.nextInt(75)));
      }
      assertThat(Names.function(name.toString())).isNotEmpty();
    }
  }

  @Test
  void controlCharactersAreEscapedAndLettersAreKept() {
    assertThat(Text.safe(Samples.HOSTILE + "é")).isEqualTo("\\x1b[31m\\u{202e}\\n\\x9b\"\\é");
    assertThat(Text.quote(Text.decode("\u00c3\u00a9\"\n"))).isEqualTo("\"é\\\"\\n\"");
  }

  @Test
  void everyKindOfEventAndOutcomeHasASafeSentence() {
    TraceState state = new TraceState(Samples.HEADER);
    Narrator narrator = new Narrator(state);
    Samples.everyKind(Kinds.NOTES).forEach(state::apply);
    for (Event event : Samples.everyKind(Kinds.EVENTS)) {
      state.apply(new Step(1, 1, event));
      assertThat(narrator.tell(event)).matches("[ -~\ufffd]+\\.");
    }
    assertThat(Samples.everyKind(Kinds.OUTCOMES))
        .allSatisfy(outcome -> assertThat(Narrator.tell(outcome)).matches("[ -~]+"));
  }
}
