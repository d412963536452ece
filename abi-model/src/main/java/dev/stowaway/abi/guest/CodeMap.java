package dev.stowaway.abi.guest;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.frame.FrameDescription;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** The objects that are mapped at one moment, in load order, the program first. */
public final class CodeMap {
  private final List<LoadedObject> objects;
  private final AddressRange[] text;
  private final LongFunction<Optional<FrameDescription>> registered;

  public CodeMap(List<? extends LoadedObject> objects) {
    this(objects, address -> Optional.empty());
  }

  /** A map whose objects' tables give way to those that the program has registered. */
  public CodeMap(
      List<? extends LoadedObject> objects, LongFunction<Optional<FrameDescription>> registered) {
    this.registered = registered;
    this.objects = List.copyOf(objects);
    // Largest first, since most return addresses lie in a .text and few in a .init or a .plt.
    this.text =
        objects.stream()
            .flatMap(each -> each.text().stream())
            .sorted(Comparator.comparingLong(AddressRange::size).reversed())
            .toArray(AddressRange[]::new);
  }

  public List<LoadedObject> objects() {
    return objects;
  }

  public boolean isText(long address) {
    for (AddressRange range : text) {
      if (range.contains(address)) {
        return true;
      }
    }
    return false;
  }

  public Optional<LoadedObject> objectAt(long address) {
    for (LoadedObject each : objects) {
      if (each.extent().contains(address)) {
        return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  /** The first definition of a symbol in load order. */
  public Optional<Symbol> symbol(String name) {
    return objects.stream().flatMap(each -> each.symbol(name).stream()).findFirst();
  }

  public Optional<Symbol> symbolAt(long address) {
    return objectAt(address).flatMap(each -> each.symbolAt(address));
  }

  public Optional<FrameDescription> describe(long address) {
    return registered
        .apply(address)
        .or(() -> objectAt(address).flatMap(each -> each.describe(address)));
  }

  /** The mangled name of the function at an address, or else the best that can be said of it. */
  public String nameAt(long address) {
    return symbolAt(address)
        .map(Symbol::name)
        .or(() -> objectAt(address).map(each -> offsetIn(each, address)))
        .orElseGet(() -> hex(address));
  }

  private static String offsetIn(LoadedObject object, long address) {
    return object.name() + "+" + hex(address - object.extent().start());
  }
}
