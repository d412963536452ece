/** The Cortex-M board, a platform with no operating system. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.cortexm;

import org.apiguardian.api.API;
