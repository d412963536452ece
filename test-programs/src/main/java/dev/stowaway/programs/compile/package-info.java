/** Compiles a program, and runs it outside Stowaway for reference. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.compile;

import org.apiguardian.api.API;
