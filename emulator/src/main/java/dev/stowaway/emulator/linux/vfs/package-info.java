/**
 * The guest's file system: a tree of nodes, read from the granted folders as the guest comes to
 * them.
 */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.vfs;

import org.apiguardian.api.API;
