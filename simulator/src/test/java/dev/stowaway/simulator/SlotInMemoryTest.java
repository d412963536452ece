package dev.stowaway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.event.UnwindEvent.Stash;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The guest itself is the witness: it finds its slots by the frame pointer and prints them. */
class SlotInMemoryTest {
  private static final TestProgram WITNESS =
      TestProgram.of(
          "witness",
          """
          // flags: -O0 -fno-omit-frame-pointer
          #include <cstdio>
          using Word = unsigned long;
          #define SLOT (static_cast<volatile Word*>(__builtin_frame_address(0)) + 1)
          void show(const char* name, Word value) { std::printf("%s %lx\\n", name, value); }
          Word* record(volatile Word* slot) { return reinterpret_cast<Word*>(*slot << 16 >> 16); }
          struct Witness {
            volatile Word* slot;
            ~Witness() {
              show("cleanup.during", *slot);
              show("cleanup.displaced", record(slot)[1]);
            }
          };
          void cleans_up() {
            show("cleanup.before", *SLOT);
            Witness witness{SLOT};
            throw 1;
          }
          void catches() {
            show("handler.before", *SLOT);
            try {
              cleans_up();
            } catch (int& thrown) {
              show("handler.during", *SLOT);
              show("handler.displaced", record(SLOT)[1]);
              show("exception", record(SLOT)[0]);
              show("object", Word(&thrown));
            }
            show("handler.after", *SLOT);
          }
          int main() { catches(); }
          """);

  private final List<Stash> stashes = new ArrayList<>();

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void theSlotHoldsTheRecordAndThenItsOriginalBits(Target target) {
    Map<String, Long> seen = witness(Build.standard(target));

    long record = stashes.get(0).record();
    assertThat(seen)
        .containsEntry("cleanup.during", record)
        .containsEntry("handler.during", record)
        .containsEntry("cleanup.displaced", seen.get("cleanup.before"))
        .containsEntry("handler.displaced", seen.get("handler.before"))
        .containsEntry("handler.after", seen.get("handler.before"))
        .containsEntry("exception", seen.get("object") - 32);
    assertThat(record).isNotIn(seen.get("cleanup.before"), seen.get("handler.before"));
  }

  @Test
  void withReturnAddressSigningTheSlotHoldsASignedRecord() {
    Map<String, Long> seen =
        witness(Build.standard(Target.ARM64).withExtraFlags("-mbranch-protection=pac-ret"));

    long record = stashes.get(0).record();
    long before = seen.get("handler.before");
    long during = seen.get("handler.during");
    assertThat(before).as("the CPU signs").isNotEqualTo(Isa.ARM64.stripSignature(before));
    assertThat(during).as("the runtime signs").isNotEqualTo(record);
    assertThat(Isa.ARM64.stripSignature(during)).isEqualTo(record);
    assertThat(seen).containsEntry("handler.after", before);
  }

  @ParameterizedTest
  @EnumSource(names = {"ARM64", "X86_64"})
  void theGuestsOwnUnwinderRunsOnlyUnderStock(Target target) {
    assertThat(tableLookupsByTheGuest(target, "stock")).isPositive();
    assertThat(tableLookupsByTheGuest(target, "ra-slot")).isZero();
  }

  private static int tableLookupsByTheGuest(Target target, String scheme) {
    AtomicInteger calls = new AtomicInteger();
    Instrument counter =
        new Instrument() {
          @Override
          public void started(Run run) {
            Guest guest = run.guest();
            long address = guest.code().symbol("_Unwind_Find_FDE").orElseThrow().address();
            guest.observe(address, calls::incrementAndGet);
          }
        };
    TestProgram program = Corpus.named("library_throws");
    assertThat(Captured.run(program, Build.standard(target), scheme, counter).seen())
        .isEqualTo(program.expectation().orElseThrow());
    return calls.get();
  }

  private Map<String, Long> witness(Build build) {
    Captured run =
        Captured.run(WITNESS, build, "ra-slot", Captured.collecting(Stash.class, stashes));
    assertThat(run.result().status()).as("%s", run).isZero();
    assertThat(stashes).hasSize(2);
    Map<String, Long> seen = new HashMap<>();
    run.stdout()
        .lines()
        .map(line -> line.split(" "))
        .forEach(words -> seen.put(words[0], Long.parseUnsignedLong(words[1], 16)));
    return seen;
  }
}
