/** The contracts between the machine and what a program runs on: Linux or a board. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.platform;

import org.apiguardian.api.API;
