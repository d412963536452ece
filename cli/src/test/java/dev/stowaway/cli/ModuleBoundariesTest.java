package dev.stowaway.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Holds the boundaries that docs/architecture.md draws. */
class ModuleBoundariesTest {
  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.stowaway");

  @Test
  void importsPointOneWay() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name : "abi support emulator unwinder traces programs simulator cli".split(" ")) {
      layers = layers.layer(name).definedBy("dev.stowaway." + name + "..");
    }
    layers
        .whereLayer("abi")
        .mayNotAccessAnyLayer()
        .whereLayer("programs")
        .mayNotAccessAnyLayer()
        .whereLayer("support")
        .mayOnlyAccessLayers("abi")
        .whereLayer("emulator")
        .mayOnlyAccessLayers("abi", "support")
        .whereLayer("unwinder")
        .mayOnlyAccessLayers("abi")
        .whereLayer("traces")
        .mayOnlyAccessLayers("abi", "support")
        .whereLayer("emulator")
        .mayOnlyBeAccessedByLayers("simulator")
        .whereLayer("unwinder")
        .mayOnlyBeAccessedByLayers("simulator")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .check(CLASSES);
  }

  @Test
  void noPackagesDependOnEachOtherInACycle() {
    slices().matching("dev.stowaway.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyTheEmulatorSeesAnEngine() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.stowaway.emulator.unicorn", "dev.stowaway.emulator.disassembly")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("unicorn..", "com.github.unidbg..", "com.sun.jna..", "capstone..")
        .check(CLASSES);
  }

  @Test
  void theEmulatorKnowsNothingOfExceptions() {
    noClasses()
        .that()
        .resideInAPackage("dev.stowaway.emulator..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("dev\\.stowaway\\.abi\\.(cxx|lsda|rtti|event\\.UnwindEvent).*")
        .check(CLASSES);
  }

  @Test
  void aSchemeReachesTheGuestOnlyThroughThePort() {
    noClasses()
        .that()
        .resideInAPackage("dev.stowaway.unwinder.builtin..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.stowaway.abi.guest..",
            "dev.stowaway.unwinder.frames..",
            "dev.stowaway.unwinder.record..",
            "dev.stowaway.unwinder.call..",
            "dev.stowaway.unwinder.unwind..",
            "dev.stowaway.unwinder.cxa..",
            "dev.stowaway.unwinder.hooks..")
        .check(CLASSES);
  }
}
