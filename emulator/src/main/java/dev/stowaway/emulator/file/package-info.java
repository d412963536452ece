/** The few host files that a guest may read. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.file;

import org.apiguardian.api.API;
