package dev.stowaway.emulator.platform;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.emulator.memory.AddressSpace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Tracks the program and the libraries that are mapped, and reports each change. */
public final class LoadedObjects {
  private final List<Consumer<LoadedObject>> listeners = new ArrayList<>();
  private final Map<LoadedObject, String> guestPaths = new LinkedHashMap<>();
  private final EventSink events;
  private CodeMap code = new CodeMap(List.of());
  private boolean reporting;

  public LoadedObjects(AddressSpace space, EventSink events) {
    this.events = events;
    space.onUnmap(this::unmapped);
  }

  public CodeMap code() {
    return code;
  }

  public String guestPath(LoadedObject object) {
    return Objects.requireNonNull(guestPaths.get(object), "the object is not mapped");
  }

  public void onLoad(Consumer<LoadedObject> listener) {
    listeners.add(listener);
    code.objects().forEach(listener);
  }

  /** Reports what was mapped before the run, and from now on each change. */
  public void startReporting() {
    reporting = events.listening();
    code.objects().forEach(this::report);
  }

  public void add(LoadedObject object, String guestPath) {
    guestPaths.put(object, guestPath);
    code = new CodeMap(List.copyOf(guestPaths.keySet()));
    report(object);
    List.copyOf(listeners).forEach(listener -> listener.accept(object));
  }

  private void report(LoadedObject object) {
    if (reporting) {
      events.accept(new MachineEvent.Load(object.name(), object.text()));
    }
  }

  private void unmapped(AddressRange range) {
    for (LoadedObject object : code.objects()) {
      if (!object.text().isEmpty() && range.contains(object.text().get(0).start())) {
        guestPaths.remove(object);
        code = new CodeMap(List.copyOf(guestPaths.keySet()));
        if (reporting) {
          events.accept(new MachineEvent.Unload(object.name()));
        }
      }
    }
  }
}
