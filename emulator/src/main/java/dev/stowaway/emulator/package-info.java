/** The machine that runs a guest. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator;

import org.apiguardian.api.API;
