/** The Cortex-M target and its board. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.cortexm;

import org.apiguardian.api.API;
