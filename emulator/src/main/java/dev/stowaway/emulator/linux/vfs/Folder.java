package dev.stowaway.emulator.linux.vfs;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A directory. What the guest has done to its entries hides what the host has. */
public final class Folder extends Node {
  final SortedMap<String, Node> entries = new TreeMap<>();
  Folder parent = this;

  private final Set<String> removed = new HashSet<>();
  private boolean listed;

  Folder(FileTree tree, int mode) {
    super(tree, mode);
  }

  /** Like btrfs, this does not count the folders within. */
  @Override
  public int links() {
    return this == tree.root() ? 1 : names.size();
  }

  public @Nullable Node find(String name) {
    return find(name, access != Access.CLOSED && !listed);
  }

  @Nullable Node find(String name, boolean askHost) {
    if (name.equals(".") || name.equals("..")) {
      return name.equals(".") ? this : parent;
    }
    String from = origin;
    if (askHost && from != null && !entries.containsKey(name) && !removed.contains(name)) {
      tree.load(join(hostPath(), name), join(from, name)).ifPresent(node -> adopt(name, node));
    }
    return entries.get(name);
  }

  /** The names of its entries, sorted, so that the host's order does not show. */
  public List<String> list() {
    if (access != Access.CLOSED && !listed && origin != null) {
      tree.ask(this, () -> tree.source().list(hostPath())).stream().sorted().forEach(this::find);
      listed = true;
    }
    return List.copyOf(entries.keySet());
  }

  /** Adds a node that takes this folder's access. */
  void adopt(String name, Node node) {
    node.access = access;
    node.names.add(new Name(this, name));
    entries.put(name, node);
    if (node instanceof Folder folder) {
      folder.parent = this;
    }
  }

  void drop(String name) {
    Objects.requireNonNull(entries.remove(name)).names.remove(new Name(this, name));
    removed.add(name);
  }

  boolean isWithin(Node other) {
    Folder at = this;
    while (at != other && at != at.parent) {
      at = at.parent;
    }
    return at == other;
  }

  static String join(String folder, String name) {
    return folder.endsWith("/") ? folder + name : folder + "/" + name;
  }
}
