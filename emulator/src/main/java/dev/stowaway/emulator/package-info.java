/** What every part of the emulator shares. Start reading at {@code machine.Machine}. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator;

import org.apiguardian.api.API;
