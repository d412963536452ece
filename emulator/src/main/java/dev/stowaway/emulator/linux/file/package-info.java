/** File descriptors, the files behind them, and their system calls. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.file;

import org.apiguardian.api.API;
