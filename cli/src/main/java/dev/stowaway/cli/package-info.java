/** The entry point of the command line, and the generators of its man page and completion. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.cli;

import org.apiguardian.api.API;
