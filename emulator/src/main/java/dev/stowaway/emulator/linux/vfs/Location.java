package dev.stowaway.emulator.linux.vfs;

import java.util.Optional;

/**
 * Where a path leads.
 *
 * @param folder the last one that was reached
 * @param name the entry in it; or all the rest of the path, if a folder on the way is missing
 * @param node empty if there is no such file
 * @param wantsFolder whether the path ends in a slash
 */
public record Location(Folder folder, String name, Optional<Node> node, boolean wantsFolder) {
  public String path() {
    return Folder.join(folder.path(), name);
  }

  /** Whether the file is missing only because nothing here is granted. */
  public boolean isHidden() {
    return node.isEmpty() && folder.access == Node.Access.CLOSED;
  }

  /** Whether the folder that would hold the file exists. */
  public boolean hasParent() {
    return !name.contains("/") && folder.links() > 0;
  }

  boolean isDots() {
    return name.equals(".") || name.equals("..");
  }
}
