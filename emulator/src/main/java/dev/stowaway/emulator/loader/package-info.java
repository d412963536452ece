/** Loading a program and its libraries. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.loader;

import org.apiguardian.api.API;
